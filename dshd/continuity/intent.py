"""What a message does: ask where the work stands, set a task, or go on with one. No I/O."""

import re
from typing import Literal

Intent = Literal["state", "mixed", "task"]

WHO = r"(?:we|i|you)"
WHEN = r"(?: (?:last time|last session|yesterday|earlier|before|so far|now|again|last|here|on (?:this|that|it)))*"
ABOUT_PROGRESS = re.compile(
    rf"\b(?:where (?:were|was|are|am) {WHO}(?: (?:at|up to))?"
    rf"|where (?:did|do|had) {WHO} (?:leave off|leave it|stop|get to|end up|stand)"
    rf"|where {WHO} (?:left off|stopped|were|got to)|how far (?:did|have|are) {WHO}(?: get| got| come| along)?"
    rf"|what (?:were|was|are|have) {WHO}(?: been)? (?:doing|working on|done|up to)"
    rf"|what did {WHO} (?:do|work on|finish|get done)"
    r"|what(?:'s| is| was) (?:the |our )?(?:current |latest )?"
    r"(?:status|progress|state of (?:play|things))(?! (?:code|bar|of|field))"
    r"|what(?:'s| is) (?:still )?(?:left|remaining|next|pending)(?: to do)?|what remains"
    r"|how(?:'s| is) (?:it going|the progress)"
    r"|catch me up|(?:a )?(?:quick )?(?:recap|status update|progress update)|any progress|^(?:status|progress)$)"
    rf"{WHEN}"
    r"|(?:做|干|进行|弄|搞|写|改|聊|说|停)[到在]哪(?:儿|里|一?步)?|到哪一?步|(?:进度|进展)(?:如何|怎么?样|到哪|是什么|呢|$)"
    r"|(?:上次|上回|之前|昨天|刚才)(?:我们|咱们|我|你)?都?在?(?:做|干|忙|改)了?些?(?:什么|啥)"
    r"|还(?:剩|差|有)下?(?:什么|啥|哪些)(?:没做完?|没完成|要做)?"
    r"|(?:当前|现在|目前)的?(?:是?什么)?(?:状态|进度)(?:如何|怎么?样|是什么)?$"
)
RESUMING = re.compile(
    r"\b(?:let'?s )?(?:continue|carry on|go on|resume|keep (?:going|working)|proceed|pick (?:it |this )?up"
    r"|finish (?:it|up))(?: (?:with|on|from|where|working|work|task|job|the|our|my|your|this|that|it|we|i|you|left|off"
    r"|stopped|were|there|last|previous|session|time|yesterday'?s?|earlier|before|what|doing|rest))*\b"
    r"|(?:继续|接着)(?:上一?次|上回|之前|昨天|刚才|[做来干搞弄写改]|下去|完成|[没未][做完成]+)*"
)
FILLER = re.compile(
    r"\b(?:hi|hey|hello|good morning|ok|okay|so|well|please|thanks|sorry|remind me|tell me|give me|can you"
    r"|could you|i forgot|i'm back|just|exactly|and|do you remember)\b"
    r"|你好|早上好|请问?|麻烦|告诉我|帮我|看看|一下|还记得|我忘了|我们|咱们|我|你|上一?次|上回|之前|昨天|刚才|现在|目前|当前|项目|工作|任务"
    r"|来着|[的了呢啊呀吗吧嗨]|[\W_]"
)
CLAUSE_END = re.compile(r"[.?!,;\n。？！，；]")
SMALL_TALK = re.compile(
    r"\b(?:hi|hey|yo|hello|thanks?|thx|you|ok|okay|alright|yes|yeah|yep|y|no|nope|sure|great|good|nice|cool|perfect|fine"
    r"|lgtm|looks|sounds|works|done|do|it|that|this|go|ahead|please|try|again|retry|now|all|very|much|test|bye|let's)\b"
    r"|你好|谢谢|多谢|辛苦|好的?|可以|行|嗯|对|是的?|不错|没问题|在吗|就这样|再试|试试|一[次下]|开始|执行|[了啊吧呢]|[\W\d_]"
)
# Version control and tidying up, which close a task.
CHORE = re.compile(
    r"(?:(?:ok|okay|yes|now|then|and|please|great|good|nice|let'?s|can you|just|git)\W+)*"
    r"(?:commit|push|merge|rebase|ship|stage|(?:open|create|make) (?:a |the )?(?:draft )?(?:pr|pull request|branch)"
    r"|(?:re-?)?run (?:it|them|(?:the |all )*tests?))\b.{0,60}$"
    r"|(?:好的?|可以|帮我|请|那|[，,\s])*(?:提交|推送|合并|跑一?下?测试)(?:代码|一下|吧|并|推送|分支|[，。！\s])*$"
)
# It opens as a reply does, or is short and points back at something.
FOLLOW_UP = re.compile(
    r"(?:also|and|but|no|nope|not|still|same|instead|actually|wait|hm+|well|yes|yeah|oh|that|it|those|these|they|don't"
    r"|i meant?|undo|revert|how about|what about)\b"
    r"|.{0,30}\bcontinued?\b|继续|接着|再|还|也|不对|不是|不行|不要|别|而且|但|那就|这个|它|顺便|撤销|改回"
    r"|(?=.{0,60}$).*\b(?:it|that|this|them|those|too|again|instead)\b"
)
QUESTION = re.compile(
    r"(?:what|why|how|where|when|which|who|is|are|does|do|did|should)\b|.*[?？吗]\W*$|.{0,20}(?:为什么|什么|怎么|哪)"
)
MAX_CHARS = 2000


def classify(message: str) -> Intent:
    clauses = _clauses(message)
    rest = [ABOUT_PROGRESS.sub(" ", clause) for clause in clauses]
    if rest == clauses:
        return "mixed" if any(map(_only_resumes, clauses)) else "task"
    return "mixed" if any(FILLER.sub("", clause) for clause in rest) else "state"


def names_work(message: str) -> bool:
    """Whether anything is left without "continue", "where were we?", "thanks" and the like, however short."""
    rests = (ABOUT_PROGRESS.sub(" ", RESUMING.sub(" ", clause)) for clause in _clauses(message))
    return not re.fullmatch(r"/[\w-]+", message) and any(SMALL_TALK.sub("", FILLER.sub(" ", rest)) for rest in rests)


def is_chore(message: str) -> bool:
    return bool(CHORE.match(message.lower()))


def is_follow_up(message: str) -> bool:
    return bool(FOLLOW_UP.match(message.lower()))


def is_question(message: str) -> bool:
    return bool(QUESTION.match(message.lower()))


def _clauses(message: str) -> list[str]:
    return [" ".join(clause.split()) for clause in CLAUSE_END.split(message[:MAX_CHARS].lower().replace("’", "'"))]


def _only_resumes(clause: str) -> bool:
    return bool(RESUMING.search(clause)) and not names_work(clause)
