allow: {disk: 4 MB}
