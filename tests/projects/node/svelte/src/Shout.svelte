<script>
  export let text = '';
  let size = 0;
  $: size = text.length + 1;
  $: loud = text.slice(0, size).toUpperCase();
  $: if (size > 80) loud = '';
</script>

<b>{loud}</b>
