scene: interlayer
images: 400
root: null  # a labelled folder, used instead of the simulated scene
fractions: [0.7, 0.15, 0.15]  # train, val and test, where the folder gives no split
rename: {}  # set as data.rename.OLD=NEW
groups: null  # a CSV file of images that must share a split
group_pattern: null  # or a regular expression that finds their group in their path
keep_leaks: false
drop_repeats: false
folds: null  # cross-validation with this many folds, in place of the one split
fold: null  # null: a job for every fold
