# @package _global_
# The wavelet and the depth of WTConv, which the OEM-HWNet paper does not vary.
defaults:
  - override /data: interlayer

table:
  name: wavelets
  title: Wavelets in YOLOv5s with C3WC
  columns: [class_ap50, map50, map50_95, yolo_map50, parameters, fps]
  reference: haar
  notes:
    - Every wavelet goes through ptwt, Haar too, so that speeds compare. Haar is faster by default.
  rows:
    yolov5s: {label: No WTConv, overrides: [model=yolov5s]}
    haar: {label: Haar (3 levels), overrides: [model=yolov5s, model.c3wc=true, model.fast_haar=false]}
    haar1: {label: Haar (1 level), overrides: [model=yolov5s, model.c3wc=true, model.fast_haar=false, model.wavelet_levels=1]}
    haar2: {label: Haar (2 levels), overrides: [model=yolov5s, model.c3wc=true, model.fast_haar=false, model.wavelet_levels=2]}
    haar4: {label: Haar (4 levels), overrides: [model=yolov5s, model.c3wc=true, model.fast_haar=false, model.wavelet_levels=4]}
    db2: {label: Daubechies 2 (3 levels), overrides: [model=yolov5s, model.c3wc=true, model.wavelet=db2]}
    sym4: {label: Symlet 4 (3 levels), overrides: [model=yolov5s, model.c3wc=true, model.wavelet=sym4]}
    coif1: {label: Coiflet 1 (3 levels), overrides: [model=yolov5s, model.c3wc=true, model.wavelet=coif1]}
    bior22: {label: Biorthogonal 2.2 (3 levels), overrides: [model=yolov5s, model.c3wc=true, model.wavelet=bior2.2]}
