name: long
samples: 240000
passes: 200
validations: 20
