defaults:
  - yolov5s
  - _self_

fourth_head: true
oem: true
c3wc: true
