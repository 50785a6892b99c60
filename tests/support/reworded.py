"""Pairs of answers to one question, of one shape and in different words. They are model-written."""

PAIRS = [
    (
        "An index lets the database skip most rows.\n\n- It speeds up reads.\n- It slows down writes.\n\nAdd one where you filter.",
        "Think of a book's back pages.\n\n- Lookups get quick.\n- Each insert does more.\n- Disk use grows.\n\nMeasure first.",
    ),
    (
        "Rebase replays your commits.\n\n## When\n\nOn a private branch.\n\n## When not\n\nAfter others have pulled it.",
        "It moves work onto a new base.\n\n## Good uses\n\nTidying before review.\n\n## Risks\n\nShared history breaks.",
    ),
    (
        "Use a set:\n\n```py\nunique = set(items)\n```\n\nThe order is lost.",
        "A dict does that:\n\n```python\nlist(dict.fromkeys(values))\n```\n\nFirst occurrences stay in front.",
    ),
    (
        "They differ so:\n\n| | TCP | UDP |\n|-|-|-|\n| Order | kept | none |\n| Loss | resent | ignored |\n\nPick by need.",
        "In short:\n\n| Trait | Stream | Datagram |\n|-|-|-|\n| Sequence | yes | no |\n| Retries | built in | yours |\n\nGames like the second.",
    ),
    (
        "To release:\n\n1. Raise the version.\n2. Tag it.\n3. Upload the wheel.\n\n> Test before you tag.",
        "Three steps do it.\n\n1. Edit the number.\n1. Push a tag.\n1. Publish.\n\n> A green build comes first.",
    ),
    (
        "The area grows with the square.\n\n$$\nA = \\pi r^2\n$$\n\nSo twice the radius is four times as much.",
        "Integrate over rings.\n\n$$\n\\int_0^R 2\\pi x\\,dx\n$$\n\nThat gives the usual formula.",
    ),
    (
        "索引让数据库跳过大部分行。\n\n- 读取更快。\n- 写入更慢。\n\n在用来筛选的列上加一个。",
        "可以把它想成书的目录。\n\n- 查找省时间。\n- 每次插入要多做些事。\n- 占用磁盘。\n\n先测量再决定。",
    ),
    (
        "变基会重放你的提交。\n\n## 何时使用\n\n在私有分支上。\n\n## 何时不用\n\n别人已经拉取之后。",
        "它把工作挪到新的起点。\n\n## 适合的场合\n\n评审前整理历史。\n\n## 风险\n\n共享的记录会被打乱。",
    ),
    (
        "用集合即可：\n\n```py\nunique = set(items)\n```\n\n顺序会丢失。",
        "字典能做到：\n\n```python\nlist(dict.fromkeys(values))\n```\n\n先出现的排在前面。",
    ),
    (
        "区别如下：\n\n| 特性 | 进程 | 线程 |\n|-|-|-|\n| 内存 | 独立 | 共享 |\n\n按需选择。",
        "简单对比一下。\n\n| 方面 | 前者 | 后者 |\n|-|-|-|\n| 开销 | 大 | 小 |\n| 崩溃 | 互不影响 | 一起退出 |\n\n计算密集就用前者。",
    ),
    (
        "发布流程：\n\n1. 提高版本号。\n2. 打标签。\n3. 上传安装包。\n\n> 先跑测试。",
        "只要三步。\n\n1. 改数字。\n1. 推送 tag。\n1. 对外公开。\n\n> 构建通过才能动手。",
    ),
    (
        "闭包记住了外层的变量。\n\n即使外层函数已经返回，它们依然存在。\n\n常用于回调。",
        "函数连同它的环境，就叫这个名字。\n\n被引用的值不会被回收。\n\n装饰器便是一例。",
    ),
]
