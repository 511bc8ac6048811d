def drive(function, bench, items, target):
    """Call the function on numbers that count a step whenever they are compared."""

    def counted(operation):
        return lambda *numbers: bench.steps.count() or operation(*numbers)

    class Item(int):
        pass

    for name in ("eq", "ne", "lt", "le", "gt", "ge", "sub", "rsub", "hash"):
        setattr(Item, f"__{name}__", counted(getattr(int, f"__{name}__")))
    return function([Item(number) for number in items], target)
