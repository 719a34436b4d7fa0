"""A name that a page, a plot or a template could mistake for something else."""

MARKUP = '</script><b id=bold>Fähre</b> & "Co" {{ 1 + 1 }} $x^$ <!--'
