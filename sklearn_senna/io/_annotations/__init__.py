"""The files of labelling tools.

Reading goes from ``records`` (a source's JSON values) through ``tools`` (what some tools mean by
them) to ``token_rows``, or to ``layouts``, which finds the text and the spans with ``shapes``.
``counting`` and ``offsets`` decide what their numbers count, ``versions`` which records are
people's work, and ``alignment`` gives tokens and tags.
"""
