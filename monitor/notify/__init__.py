from contextlib import nullcontext


def notifying(context):
    return nullcontext()
