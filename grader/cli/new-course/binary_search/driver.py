def drive(function, bench, items, target):
    """Hand over numbers that count a step when they are compared."""

    def counted(operation):
        return lambda *both: bench.steps.count() or operation(*both)

    class Item(int):
        pass

    names = "eq ne lt le gt ge sub rsub hash"
    for name in map("__{}__".format, names.split()):
        setattr(Item, name, counted(getattr(int, name)))
    return function([Item(number) for number in items], target)
