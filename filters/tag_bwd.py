"""Add a layer with the mentions and candidates of the model's backward taggers, if it has any."""

from functools import partial

from genepipe.filters import directed_tagging

configure = directed_tagging.configure
run = partial(directed_tagging.run, backward=True)
