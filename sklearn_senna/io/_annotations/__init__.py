"""The files of labelling tools.

Reading goes from ``records`` (a source's JSON values) through ``layouts``, ``brat`` or
``token_rows`` (what each tool means by them) and ``offsets`` to ``alignment`` (tokens and tags).
"""
