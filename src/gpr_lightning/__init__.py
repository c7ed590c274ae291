"""Find hidden road defects in ground-penetrating radar scans."""
