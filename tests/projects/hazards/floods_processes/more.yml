allow: {processes: 10}
