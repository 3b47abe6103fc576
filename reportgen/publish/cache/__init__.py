"""What lets a build skip work: hashes of inputs, earlier builds, and the store that keeps them."""
