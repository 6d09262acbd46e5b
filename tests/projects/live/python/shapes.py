from rates import scale as enlarge


class Shape:
    def name(self):
        return "shape"


class Strip(Shape):
    def area(self, side):
        return enlarge(side)
