defaults:
  - yolov8n
  - _self_

slim_block: true
ms_fpn: true
scsa: true
mpdiou: true
