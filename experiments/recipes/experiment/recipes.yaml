# @package _global_
# Every row passes 157 million pixels through the same network.
defaults:
  - override /model: yolov8n

table:
  name: recipes
  title: The two recipes at equal compute
  columns: [precision, recall, map50, map50_95, yolo_map50]
  rows:
    strip:
      label: strip, 4,800 crops of 256 × 128
      overrides: [recipe=strip, "recipe.crop=[256,128]", budget=quick, budget.samples=4800]
    paper:
      label: paper, 384 mosaics of 640 × 640
      overrides: [recipe=paper, budget=quick, budget.samples=384]
    paper256:
      label: paper, 2,400 mosaics of 256 × 256
      overrides: [recipe=paper, recipe.image_size=256, budget=quick, budget.samples=2400]
