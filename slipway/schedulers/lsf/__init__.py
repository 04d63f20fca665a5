"""IBM Spectrum LSF, from 10.1 Fix Pack 2."""
