"""The page of `xitek app`. It calls the public functions of `xitek`, and holds no agronomy."""
