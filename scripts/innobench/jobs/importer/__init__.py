"""Turning other people's sysbench logs into an ordinary campaign: unpack, recognise, place, sift, write."""
