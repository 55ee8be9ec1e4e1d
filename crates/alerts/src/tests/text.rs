use itertools::Itertools;
use regex::Regex;

use super::{CHATS, Setup, accept, shown};

#[tokio::test]
async fn users_text_is_no_link_mention_or_markup_and_names_stay_as_they_are() {
    let text = "dwd.order_item__v2 [pay](https://x.example) ![](x) www.x.example <@all> <!channel> <<at user_id=\"all\"> \
                @所有人 **b** _i_ `c` ~~s~~ &#60;\\\n# heading\r\n> q\u{202e}";
    for service in CHATS {
        let setup = Setup::new(service, "", accept).await;
        let post = setup.send(text, vec![text.to_owned().into()]).await;
        let shown = shown(&post);
        let parts = shown.lines().filter(|line| !line.is_empty()).map(|line| line.trim_matches('*')).collect_vec();
        assert_eq!(parts.len(), 2, "{shown}");
        for part in parts {
            assert!(part.contains("dwd.order_item__v2 ［pay］"), "{part}");
            for mark in ["[", "]", "://", "www.", "<", "@", "*", " _i", "i_ ", "`", "~", "&#", "\\", "\u{202e}"] {
                assert!(!part.contains(mark), "{service}: {mark} in {part}");
            }
        }
    }
}

#[tokio::test]
async fn a_long_message_is_cut_at_a_line_within_the_limit_and_counts_the_rest() {
    let mut random = fastrand::Rng::with_seed(7);
    let ending = Regex::new(r"\n(\d+) more$").unwrap();
    for service in CHATS {
        let setup = Setup::new(service, "keyword: 数仓", accept).await;
        for count in [1, 4, 20, 60, 150, 2_000] {
            let mut line =
                || (0..random.usize(1..200)).map(|_| random.choice(['a', '仓', '"', '&', '😀']).unwrap()).join("");
            let post = setup.send(&line(), (0..count).map(|_| format!("{}$", line()).into()).collect()).await;
            let shown = shown(&post);
            let (size, limit) = match service {
                "wecom" => (shown.len(), 4_096),
                "slack" => (shown.encode_utf16().count(), 4_000),
                _ => (post.body.len(), 20_000),
            };
            let more: usize = ending.captures(&shown).map_or(0, |found| found[1].parse().unwrap());
            assert!(size <= limit && (more == 0 || size > limit - 1_000), "{service}: {size} with {more} more");
            assert_eq!((shown.matches('•').count(), shown.matches('$').count()), (count - more, count - more));
            assert!(more < count && shown.contains("数仓"));
        }
    }
}
