<script module lang="ts">
  export const ADULT: number = 18;
</script>

<script lang="ts">
  import Shout from './Shout.svelte';

  let { age = 0 }: { age?: number } = $props();
  let renders = $state(0);
  let isAdult = $derived(age > ADULT);
  let label = $derived.by(() => (isAdult ? 'adult' : 'minor'));
  $effect(() => {
    renders = age + 1;
  });
</script>

<Shout text={label} />
