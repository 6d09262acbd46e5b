<script setup>
const WIDTH = 2;
const { width } = defineProps({ width: { default: WIDTH } });
const inner = width - 1;
</script>

<template>
  <p :data-width="inner"><slot /></p>
</template>
