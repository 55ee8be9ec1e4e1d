verbatim = { $text }
list-comma = 、
list-and-more =
    { $more ->
        [0] { $items }
       *[other] { $items } 及另外 { $more } 个
    }
