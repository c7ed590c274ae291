family: yolov5
channels: 1  # 3 repeats the grey channel, as in the paper
fourth_head: false
oem: false
oem_literal: false  # equation 12 as printed, with weights that sum to 1
c3wc: false
wavelet: haar  # any discrete PyWavelets name
wavelet_levels: 3
fast_haar: true  # false sends Haar through ptwt too
