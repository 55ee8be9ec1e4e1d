verbatim = { $text }
list-comma = { ", " }
list-and-more =
    { $more ->
        [0] { $items }
       *[other] { $items } and { $more } more
    }
