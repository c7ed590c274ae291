name: quick
samples: 2400
passes: 0
validations: 2
