"""Compiled solvers for the switching game.

They see a board as a matrix of signs, +1 for dark and -1 for lit, with m <= n rows and columns.
The *excess* is the sum of all signs after the switches, m n - 2 lit, and is to be maximised. A
*row set* is an array of m flags, 1 for a pressed row. Its *sums* are those of the n columns; with
presses free its best excess is their 1-norm, since each negative column is then pressed.

With weights, each sign is multiplied by its weight, and the total weight stands for m n. `weighted`
says which integer types the kernels then get.
"""
