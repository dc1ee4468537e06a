from contextlib import nullcontext


def keeping_evidence(context):
    return nullcontext()
