"""What MSBuild, NuGet and `dotnet` say of a build's routine, in English and Chinese."""

import re
from collections.abc import Iterator

from dshd.router.noise.found import Noise
from dshd.router.output import Output

PROJECT = re.compile(r"\.(?:cs|vb|fs|vcx)proj\b|\.slnx?\b|MSBuild|\bdotnet (?:build|restore|publish)", re.IGNORECASE)
ASKED_FOR = re.compile(r"[-/]v(?:erbosity)?[: =]d", re.IGNORECASE)  # Detailed, or diagnostic.
NODE = re.compile(r"\s*(?:\d+(?::\d+)?>)?\s*")
TARGET = re.compile(r"_?[A-Z]\w+:")
DIAGNOSTIC = re.compile(r"(?:^|: )(?:fatal )?(?:error|warning|note|message)(?: [A-Z]+\d+)? ?:")
BUILT = re.compile(r"[\w.-]+ -> \S.*")
SOURCE_FILE = re.compile(r"[\w.+-]+\.(?:c|cc|cpp|cxx)")  # The C++ compiler names each as it starts on it.
KINDS = {
    "restore step": re.compile(
        r"Restor(?:ing packages for|ed) |Generating MSBuild file |Writing assets file |Assets file has not changed"
        r"|Installed \S+ \d\S* from |(?:GET|OK|CACHE) https?://\S+(?: \d+ ?(?:ms|毫秒))?$"
        r"|已还原 |正在还原 |正在生成 MSBuild 文件|将资产文件写入磁盘|资产文件未改变"
    ),
    "build step": re.compile(
        r'(?:Done Building )?Project ".+\b(?:targets|target\(s\))\)\.$'
        r"|(?:已完成生成|节点 \d+ 上的)?项目“.+目标\)(?:的操作)?。$"
        r'|Skipping target "\w+" because all output|All outputs are up-to-date|Building Custom Rule |Generating Code\.'
        r'|Creating (?:directory )?"|Copying (?:file|reference assembly) from "|Touching "'
        r'|(?:Deleting file "|正在删除文件“).*[\\/](?:obj|bin|[^\\/]+\.tlog)[\\/]'
        r"|正在(?:创建|将文件从|将引用程序集从|跳过目标|对“.+Touch|生成代码)|所有输出均为最新"
        r"|Source Link (?:is empty|为空)|Setting DOTNET_ROOT |Compilation request |CompilerServer: (?:server|tool) "
        r"|Loading prune package data|Looking for targeting packs|Pack directories found|Found package overrides"
    ),
    "compiler command": re.compile(r"(?i).{0,300}[\\/](?:csc|vbc|fsc|cl|link|lib|rc)(?:\.exe|\.dll)?\"? /\w"),
}


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    if ASKED_FOR.search(output.command) or not PROJECT.search(f"{output.command}\n{output.text[:20_000]}"):
        return
    texts = {at: NODE.sub("", output.unlabelled[at], count=1).rstrip() for at in lines}
    found: dict[int, str | None] = {}
    # Where a program was put, and the last library, say what to run or ship.
    built = [at for at, text in texts.items() if BUILT.fullmatch(text) and text.endswith((".dll", ".lib"))]
    is_compiling = ".vcxproj" in output.text
    for at in reversed(lines):
        text, below = texts[at], texts.get(at + 1, "")
        if DIAGNOSTIC.search(text[:1000]):
            continue
        if noun := next((noun for noun, kind in KINDS.items() if kind.match(text)), None):
            found[at] = noun
        elif is_compiling and SOURCE_FILE.fullmatch(text) and not DIAGNOSTIC.search(below):
            found[at] = "build step"
        elif TARGET.fullmatch(text) and (at + 1 in found or TARGET.fullmatch(below)):
            found[at] = None
    yield from (Noise(at, noun) for at, noun in (found | dict.fromkeys(built[:-1], "built project")).items())
