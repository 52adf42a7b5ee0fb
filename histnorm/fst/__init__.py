"""What the systems without a network share: automata, edit tables and the search over them."""
