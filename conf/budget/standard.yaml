name: standard
samples: 48000
passes: 40
validations: 8
