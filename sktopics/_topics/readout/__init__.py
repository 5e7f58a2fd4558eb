"""Read each topic's words from the documents that the network gives to it.

`headings.py` and `documents.py` are the values of the parameter `readout` that keep running sums.
"""
