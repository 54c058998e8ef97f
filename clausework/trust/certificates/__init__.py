"""Folders that prove an answer.

statement    what a certificate claims, and the formula that must have no model for it to be true
recipe       how an encoding's formula was built, and building it again
folder       the files
checking     `verify`; it needs the three above, and nothing below
searching    the search that leaves a proof
proving      `--proof`
"""
