setup: []
verify: [node --test]
