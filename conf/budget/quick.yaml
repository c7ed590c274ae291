name: quick
samples: 3200
passes: 0
validations: 2
