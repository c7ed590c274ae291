name: strip
batch_size: 8
learning_rate: 0.003
weight_decay: 0.05
optimizer: null  # adamw or muon; null: muon for gpr_net, else adamw
warmup: 0.05  # share of the run
average_over: 0.05  # the weight average remembers this share of the steps so far

# Factors on two terms of YOLOv5's loss, whose own gains suit crowded 640 × 640 mosaics of 80 classes.
objectness_gain: 8
anchor_class_gain: 4

scale: null  # [across, down]; null: from the boxes
crop: null  # [width, height] in multiples of 64; null: from the boxes

# Stretch and contrast are factors between exp(-x) and exp(x).
stretch_across: 0.35
stretch_down: 0.15
contrast: 0.4
shift_down: 6  # pixels, after scaling
brightness: 12  # grey levels
other_radar: null  # share of samples with a far wider stretch and another phase; null: 0.3 for gpr_net, else 0
