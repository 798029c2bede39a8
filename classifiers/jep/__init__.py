"""Jumping emerging patterns (Buzmakov, Kuznetsov and Napoli, 2012).

A JEP of a class describes some of its objects and none of another class. A hypothesis is a closed
JEP.
"""
