allow: {memory: 100 MB}
