family: yolov5
channels: 1  # 3 repeats the grey channel, as in the paper
fourth_head: false
oem: false
oem_literal: false  # equation 12 as printed, with weights that sum to 1
oem_normalisation: min_max  # min_max, fraction (the mask over 255) or standard (zero mean, unit variance)
oem_softmax: map  # map, rows, or none (1 + the normalised mask)
oem_top_level: true  # false weights only the skip connections
oem_wrong_image: false  # the control: the mask of another image
c3wc: false
wavelet: haar  # any discrete PyWavelets name
wavelet_levels: 3
fast_haar: true  # false sends Haar through ptwt too
