timeout: 0.1
