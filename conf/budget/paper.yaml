# The paper's own number of epochs, with a validation after each. Only for recipe=paper.
name: paper
samples: null
passes: 0
validations: 1
