<script>
export default {
  props: ['text'],
  computed: {
    loud() {
      return this.text.toUpperCase();
    },
  },
};
</script>

<template>
  <b>{{ loud }}</b>
</template>
