"""Emerging and contrast patterns (Morita and Nishiguchi, 2013), and models built on them."""
