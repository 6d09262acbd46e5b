<template>
  <Frame><Shout :text="isAdult ? labels.adult : labels.minor" /></Frame>
</template>

<script setup lang="ts">
import { computed } from 'vue';
import Frame from './Frame.vue';
import Shout from './Shout.vue';

const props = withDefaults(defineProps<{ age?: number }>(), { age: 0 });
defineEmits<{ grown: [] }>();
const isAdult = computed(() => props.age > ADULT);
</script>

<script lang="ts">
export const ADULT: number = 18;
const labels = { adult: 'adult', minor: 'minor' };
</script>
