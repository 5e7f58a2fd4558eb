"""Turn counts into a fitted model: weigh them, start the network, train it and read it out."""
