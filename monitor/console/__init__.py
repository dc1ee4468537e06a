from contextlib import nullcontext


def serving_console(context, evidence: object):
    return nullcontext()
