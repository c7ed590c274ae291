name: smoke
samples: 64
passes: 0
validations: 1
