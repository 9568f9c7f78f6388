// Generated from card/ by `python -m tests.card.build`. Do not edit.
window.__ModuleLoader__.load({
  id: "searchrelay",
  factory(require) {
    const module = {};
    try {
      (() => {"use strict";var le=Object.defineProperty;var Ye=Object.getOwnPropertyDescriptor;var Ge=Object.getOwnPropertyNames;var Xe=Object.prototype.hasOwnProperty;var Ze=(e,t)=>{for(var r in t)le(e,r,{get:t[r],enumerable:!0})},et=(e,t,r,n)=>{if(t&&typeof t=="object"||typeof t=="function")for(let a of Ge(t))!Xe.call(e,a)&&a!==r&&le(e,a,{get:()=>t[a],enumerable:!(n=Ye(t,a))||n.enumerable});return e};var tt=e=>et(le({},"__esModule",{value:!0}),e);var Lt={};Ze(Lt,{apply:()=>At,inject:()=>Rt});module.exports=tt(Lt);var ye={meta:{title:"searchrelay",description:"Web search and page fetch, relayed over the free tiers of many search APIs."},card:{locale:"en",language:"en",loading:"Loading…",saved:"Saved",failed:"The action failed. {error}",unset:"Any",none:"None",applies:"Changes apply to the next call.","ready.one":"{n} engine ready","ready.other":"{n} engines ready","ready.keyless":"Using keyless routes","ready.none":"No engine is ready",refresh:"Refresh balances","refresh.hint":"Queries the vendors that have a free balance endpoint.","refresh.running":"Refreshing…","refresh.done":"Balances refreshed",order:"Call order","order.hint":"Drag a handle, or focus it and press ↑ or ↓.","order.empty":"No engine is configured. Open “Other engines” and paste a key.","order.handle":"Move {name}, now number {n}","order.moved":"{name} is now number {n}",others:"Other engines ({n})","operation.search":"Search","operation.fetch":"Fetch","state.ready":"Ready","state.keyless":"In use without a key","state.slow":"Slow, demoted","state.resting":"In cooldown after errors","state.unavailable":"No usable key","state.off":"Disabled","state.spent":"Quota exhausted","state.rejected":"Rejected","state.rate_limited":"Rate limited","state.capped":"Cap reached","engine.paid":"Paid","engine.median":"median {time}","engine.getKey":"Get API key","engine.freeTier":"Free tier: {tier}","engine.enabled":"Use this engine","engine.enabled.hint":"When off, searches and fetches skip it. Its keys are kept.","engine.enabled.paid":"Every call costs money, so it is disabled until you enable it.","engine.base_url":"Instance URL","engine.base_url.hint":"The URL of your own instance. It needs no key.","engine.daily_limit":"Daily cap","engine.daily_limit.hint":"Calls per key. Leave blank for the default.","engine.monthly_limit":"Monthly cap","engine.monthly_limit.hint":"Calls per key. Exceeding the free tier may cost money.","engine.noLimit":"No cap","engine.rotate_on":"Key rotation","engine.rotate_on.hint":"When this engine rotates to its next key.","engine.keys":"The key list","rotation.default":"As set under Routing","rotation.strict":"Strict: only on exhausted quota","rotation.any":"On any key error","keys.count.one":"{n} key","keys.count.other":"{n} keys","keys.name":"Key {n}","keys.none":"Without a key","keys.current":"Current","keys.paste":"Paste API keys, one per line","keys.hint":"Keys are stored privately on this machine and never shown again.","keys.save":"Save keys","keys.added.one":"Added {n} key","keys.added.other":"Added {n} keys","keys.added.none":"Those keys were already stored","keys.delete":"Delete","keys.delete.confirm":"Confirm delete","keys.deleted":"Deleted key {n}","keys.rejected.one":"{n} key rejected","keys.rejected.other":"{n} keys rejected","keys.usable":"{n} of {total} keys usable","keys.unsaved":"The pasted keys are not saved yet.",lastError:"Last error: {error}","usage.day":"{n} used today","usage.month":"{n} used this month","usage.rolling":"{n} used in 31 days","usage.remaining":"{remaining} {unit} left","usage.remainingOf":"{remaining} of {total} {unit} left","usage.resets":"resets {when}","usage.cooldown":"cooldown until {when}","unit.calls":"calls","unit.credits":"credits","unit.USD":"USD","unit.searches":"searches","time.ms":"{n} ms","time.seconds":"{n} s",test:"Test","test.title":"Check that it works","test.hint":"Sends a real search, which uses quota and may cost money.","test.hint.each":"Sends a real search on each key, which uses quota and may cost money.","test.running":"Testing…","outcome.ok":"Works","outcome.empty":"Works, with no results","outcome.quota":"Quota exhausted","outcome.auth":"Rejected","outcome.rate_limit":"Rate limited","outcome.capped":"Cap reached","outcome.timeout":"Timed out","outcome.outage":"Service outage","outcome.network":"Could not connect","outcome.bad_response":"Invalid response","outcome.bad_request":"Request rejected","outcome.other":"Failed",search:"Search defaults","search.count":"Results per search","search.count.hint":"dsh shows at most 8, or 10 in newer releases.","search.region":"Region","search.region.hint":"A country code such as us or cn, or intl.","search.region.intl":"International","search.language":"Language","search.language.hint":"A language tag such as en or zh-cn.","search.freshness":"Freshness","search.freshness.hint":"Engines that can filter by date go first.","search.freshness.any":"Any time","search.freshness.day":"Past day","search.freshness.week":"Past week","search.freshness.month":"Past month","search.freshness.year":"Past year","search.sites":"Only these sites","search.sites.hint":"Domains, separated by commas. Subdomains count too.","search.exclude_sites":"Never these sites","search.exclude_sites.hint":"Results from these domains are dropped.","search.read":"Pages read per search","search.read.hint":"This machine downloads the top results and adds their matching passages. Uses no quota. 0 turns it off.",routing:"Routing","routing.strategy":"Strategy","routing.strategy.hedge":"Hedge (recommended)","routing.strategy.hedge.hint":"When an engine is slower than normal, the next one starts concurrently.","routing.strategy.fallback":"One at a time","routing.strategy.fallback.hint":"The next engine starts only when one fails. Uses the least quota.","routing.strategy.race":"Race","routing.strategy.race.hint":"Queries several engines concurrently and uses the first response. Uses more quota.","routing.strategy.merge":"Merge","routing.strategy.merge.hint":"Queries several engines concurrently and merges their results. Uses more quota.","routing.width":"Concurrent engines","routing.width.hint":"Each uses one call per search.","routing.keyless":"Keyless routes","routing.keyless.hint":"Some vendors respond without a key, at a low rate. They see the query.","routing.keyless.auto":"Until an engine is configured","routing.keyless.last":"As a last resort","routing.keyless.never":"Never","routing.rotate_on":"Strict key rotation","routing.rotate_on.hint":"Rotates to the next key only when quota is exhausted, not when a key is rejected or rate limited.",tools:"Tools and network","fetch.enabled":"Fetch pages (web_fetch)","fetch.enabled.hint":"When off, the model is told that fetching is disabled.","fetch.local":"Read pages on this machine first","fetch.local.hint":"Uses no quota. When off, only the engines fetch pages.","fetch.engines":"Let engines fetch pages","fetch.engines.hint":"They see the page's URL. When off, pages are read only on this machine.","fetch.noFetcher":"With this and the switch above both off, every fetch fails.","fetch.allow_private":"Allowed private hosts","fetch.allow_private.hint":"Such as localhost:3000 or 10.0.0.0/8. The model can read anything on these hosts, and a web page may tell it to.","dsh.advanced_tools":"AnySearch tools","dsh.advanced_tools.hint":"Gives the model vertical and batch search. Takes effect when dsh restarts.","network.proxy":"Proxy","network.proxy.hint":"Such as http://127.0.0.1:7890, or socks5://. A password is never shown again.","network.proxy.unset":"System settings",advanced:"Advanced","advanced.paths":"Files","advanced.versions":"Versions","advanced.addresses":"Engine URLs","path.config":"Settings","path.keys":"Keys","path.state":"Usage ledger","path.cache":"Cache","path.log":"Log","path.command":"Command line",clear:"Clear everything","clear.title":"Reset","clear.hint":"Deletes searchrelay's keys, settings, usage ledger and cache. This cannot be undone.","clear.kept":"Cleared, except for your own files: {files}","clear.confirm":"Click again to clear","clear.done":"Everything was cleared","clear.warning":"Settings return to their defaults, so keyless routes will be on: queries will go to vendors without a key, even if you chose Never.","alert.retry":"Check again","alert.search":"dsh is not sending its searches to searchrelay","alert.search.hint":"Another plugin or dsh's own web search setting overrides it. The button removes that override from dsh's files, and keeps a backup of each patch file that it edits.","alert.fetch":"dsh is not sending its page fetches to searchrelay","alert.fetch.hint":"If you did not choose that, delete this entry from dsh's cordis.patch.yml, then restart dsh:","alert.python":"Python cannot start, so searches fail","alert.python.hint":"Install searchrelay again if it was moved or removed. Then run this in a terminal and restart dsh:","alert.files":"A settings or key file is invalid, so searches fail","alert.files.hint":"Fix it as described above, then check again. “Clear everything” is the last resort.","alert.unreachable":"The card cannot reach dsh","alert.unreachable.hint":"Check that dsh is running and the plugin is enabled, then reload this page.","alert.error":"searchrelay could not report its state","alert.error.hint":"To find the cause, run this in a terminal:","alert.notice":"Something needs your attention","alert.notice.hint":"For a full check, run this in a terminal:","alert.installing":"Installing searchrelay's Python environment","alert.installing.hint":"This happens once per version and continues if you leave this page.","alert.noPython":"searchrelay needs uv or Python 3.15","alert.noPython.hint":"Neither was found. Install Python 3.15 from python.org, or uv from this address, then check again:","alert.installFailed":"The Python environment could not be installed","alert.installFailed.hint":"Check the network, the proxy variables and the package index in your pip or uv configuration, then check again.","alert.environment":"The Python environment is broken, so searches fail","alert.environment.hint":"Check again to verify it, and to rebuild it if necessary.","alert.route":"Use searchrelay","alert.restart":"Restart dsh to finish","alert.restart.hint":"If this alert then returns, check the --patch option on dsh's command line.",notSaved:"{label} was not saved. {error}",import:"Import","import.offer":"An older search plugin has keys or settings","import.offer.hint":"Importing adds what searchrelay lacks. The old plugin's files are not changed.","import.done":"Import complete","import.done.hint":"You can now remove the older plugin, and delete its copies of the keys.","import.imported":"Imported","import.skipped":"Not imported","import.keyFiles":"Keys in plain text","error.integer":"Enter an integer from {min} to {max}, with no unit or decimal point.","error.masked":"Type the proxy's user name and password again, instead of ***.","error.plain_http":"This engine's URL is plain HTTP, which would expose the key.","error.format.region":"Enter a two-letter country code such as us or cn, or intl.","error.format.language":"Enter a language tag such as en or zh-cn.","error.format.sites":"Enter domains such as example.com, separated by commas.","error.format.exclude_sites":"Enter domains such as example.com, separated by commas.","error.format.allow_private":"Enter host names, IP addresses or CIDR ranges, separated by commas.","error.format.proxy":"Enter an HTTP or SOCKS5 proxy URL, such as http://127.0.0.1:7890.","error.format.base_url":"Enter a full URL such as https://search.example.com, with no password, query or fragment.","error.key_masked":"Line {line} is a masked key. Copy the full key from the vendor's site.","error.key_space":"Line {line} contains a space. Paste one key per line.","error.key_assignment":"Line {line} has NAME= before the key. Paste only the key.","error.key_character":"Line {line} contains a character that is not valid in a key.","error.key_too_long":"Line {line} is too long to be a key.","error.key_missing":"Paste at least one key.","error.key_file_too_large":"This engine's key file would exceed its size limit.","error.stale_key":"The key list was out of date, so nothing was changed. Check the list and retry.","error.unreachable":"The card cannot reach dsh.","step.discovery":"Looking for uv or Python 3.15…","step.python":"uv is finding or downloading Python 3.15…","step.lock":"Waiting for another dsh process that is installing it…","step.packages":"Downloading and installing packages…","step.verification":"Verifying the installation…"}};var we={meta:{title:"searchrelay 搜索接力",description:"用多家搜索 API 的免费额度接力完成网页搜索与抓取。"},card:{locale:"zh-CN",language:"zh",loading:"加载中…",saved:"已保存",failed:"操作未成功：{error}",unset:"不限",none:"无",applies:"修改对下一次调用立即生效。","ready.one":"{n} 个引擎就绪","ready.other":"{n} 个引擎就绪","ready.keyless":"正在使用免密钥通道","ready.none":"没有就绪的引擎",refresh:"刷新余额","refresh.hint":"向支持免费查询余额的服务商查询。","refresh.running":"刷新中…","refresh.done":"余额已刷新",order:"调用顺序","order.hint":"拖动左侧手柄，或选中后按 ↑ ↓ 调整。","order.empty":"还没有配置引擎。展开“其他引擎”，粘贴一个密钥即可。","order.handle":"移动 {name}，当前第 {n} 位","order.moved":"{name} 已移到第 {n} 位",others:"其他引擎（{n}）","operation.search":"搜索","operation.fetch":"抓取","state.ready":"就绪","state.keyless":"免密钥使用中","state.slow":"响应慢，已后移","state.resting":"出错后冷却中","state.unavailable":"无可用密钥","state.off":"已关闭","state.spent":"额度已用完","state.rejected":"被拒绝","state.rate_limited":"限流中","state.capped":"已达上限","engine.paid":"付费","engine.median":"耗时中位数 {time}","engine.getKey":"获取 API Key","engine.freeTier":"免费额度：{tier}","engine.enabled":"启用此引擎","engine.enabled.hint":"关闭后搜索和抓取都会跳过它，密钥仍会保留。","engine.enabled.paid":"每次调用都会计费，因此需要手动开启。","engine.base_url":"实例地址","engine.base_url.hint":"你自己部署的实例地址，无需密钥。","engine.daily_limit":"每日上限","engine.daily_limit.hint":"每个密钥的调用次数，留空使用默认值。","engine.monthly_limit":"每月上限","engine.monthly_limit.hint":"每个密钥的调用次数，超出免费额度可能产生费用。","engine.noLimit":"不限","engine.rotate_on":"密钥轮换","engine.rotate_on.hint":"此引擎何时换用下一个密钥。","engine.keys":"密钥","rotation.default":"跟随“路由”设置","rotation.strict":"严格：仅额度用完时","rotation.any":"密钥出现任何故障时","keys.count.one":"{n} 个密钥","keys.count.other":"{n} 个密钥","keys.name":"密钥 {n}","keys.none":"无密钥","keys.current":"当前","keys.paste":"粘贴 API Key，每行一个","keys.hint":"密钥仅保存在本机的私有文件中，保存后不再显示。","keys.save":"保存密钥","keys.added.one":"已添加 {n} 个密钥","keys.added.other":"已添加 {n} 个密钥","keys.added.none":"这些密钥之前已保存","keys.delete":"删除","keys.delete.confirm":"确认删除","keys.deleted":"已删除密钥 {n}","keys.rejected.one":"{n} 个密钥被拒绝","keys.rejected.other":"{n} 个密钥被拒绝","keys.usable":"{total} 个密钥中 {n} 个可用","keys.unsaved":"粘贴的密钥尚未保存。",lastError:"最近错误：{error}","usage.day":"今日已用 {n} 次","usage.month":"本月已用 {n} 次","usage.rolling":"近 31 天已用 {n} 次","usage.remaining":"剩余 {remaining} {unit}","usage.remainingOf":"剩余 {remaining} / {total} {unit}","usage.resets":"{when} 重置","usage.cooldown":"冷却至 {when}","unit.calls":"次","unit.credits":"积分","unit.USD":"美元","unit.searches":"次","time.ms":"{n} 毫秒","time.seconds":"{n} 秒",test:"测试","test.title":"检查是否可用","test.hint":"会发起一次真实搜索，消耗额度，可能产生费用。","test.hint.each":"会用每个密钥各发起一次真实搜索，消耗额度，可能产生费用。","test.running":"测试中…","outcome.ok":"可用","outcome.empty":"可用，但没有结果","outcome.quota":"额度已用完","outcome.auth":"被拒绝","outcome.rate_limit":"被限流","outcome.capped":"已达上限","outcome.timeout":"超时","outcome.outage":"服务故障","outcome.network":"无法连接","outcome.bad_response":"响应无法解析","outcome.bad_request":"请求被拒绝","outcome.other":"失败",search:"搜索默认值","search.count":"每次搜索结果数","search.count.hint":"dsh 最多显示 8 条，较新版本为 10 条。","search.region":"地区","search.region.hint":"国家或地区代码，如 cn、us；intl 表示国际。","search.region.intl":"国际","search.language":"语言","search.language.hint":"语言代码，如 zh-cn、en。","search.freshness":"时间范围","search.freshness.hint":"支持按时间筛选的引擎会优先调用。","search.freshness.any":"不限","search.freshness.day":"一天内","search.freshness.week":"一周内","search.freshness.month":"一个月内","search.freshness.year":"一年内","search.sites":"仅搜索这些网站","search.sites.hint":"填写域名，用逗号分隔，包含其子域名。","search.exclude_sites":"排除这些网站","search.exclude_sites.hint":"来自这些域名的结果会被丢弃。","search.read":"每次搜索读取的网页数","search.read.hint":"由本机下载排名靠前的网页并附上相关段落，不消耗额度。0 表示关闭。",routing:"路由","routing.strategy":"策略","routing.strategy.hedge":"对冲（推荐）","routing.strategy.hedge.hint":"某个引擎比平时慢时，同时启动下一个，取先返回的结果。","routing.strategy.fallback":"依次尝试","routing.strategy.fallback.hint":"前一个引擎失败后才调用下一个，最省额度。","routing.strategy.race":"竞速","routing.strategy.race.hint":"同时调用多个引擎，取最快的结果，消耗更多额度。","routing.strategy.merge":"合并","routing.strategy.merge.hint":"同时调用多个引擎并合并结果，消耗更多额度。","routing.width":"同时调用的引擎数","routing.width.hint":"每次搜索，每个引擎各消耗一次调用。","routing.keyless":"免密钥通道","routing.keyless.hint":"部分服务商无需密钥即可少量使用，搜索词会发送给它们。","routing.keyless.auto":"仅在未配置引擎时","routing.keyless.last":"作为最后的备用","routing.keyless.never":"从不使用","routing.rotate_on":"严格轮换密钥","routing.rotate_on.hint":"仅在额度用完时换用下一个密钥；被拒绝或限流时不换。",tools:"工具与网络","fetch.enabled":"网页抓取（web_fetch）","fetch.enabled.hint":"关闭后，模型会收到“抓取已关闭”的提示。","fetch.local":"优先在本机读取网页","fetch.local.hint":"不消耗额度。关闭后只由引擎抓取。","fetch.engines":"允许引擎抓取网页","fetch.engines.hint":"引擎会看到网页地址。关闭后只在本机读取网页。","fetch.noFetcher":"此项与上一项都关闭时，所有抓取都会失败。","fetch.allow_private":"允许访问的内网主机","fetch.allow_private.hint":"如 localhost:3000 或 10.0.0.0/8。模型可以读取这些主机上的任何内容，且可能受网页内容诱导。","dsh.advanced_tools":"AnySearch 高级工具","dsh.advanced_tools.hint":"为模型提供垂直搜索和批量搜索，重启 dsh 后生效。","network.proxy":"代理","network.proxy.hint":"如 http://127.0.0.1:7890，也支持 socks5://。密码保存后不再显示。","network.proxy.unset":"跟随系统设置",advanced:"高级信息","advanced.paths":"文件","advanced.versions":"版本","advanced.addresses":"引擎地址","path.config":"设置","path.keys":"密钥","path.state":"用量记录","path.cache":"缓存","path.log":"日志","path.command":"命令行",clear:"全部清除","clear.title":"恢复初始状态","clear.hint":"删除 searchrelay 的密钥、设置、用量记录和缓存，无法撤销。","clear.kept":"已清除；你自己的这些文件未删除：{files}","clear.confirm":"再点一次确认清除","clear.done":"已全部清除","clear.warning":"设置将恢复默认值，免密钥通道会重新开启：即使之前选择了“从不使用”，搜索词也会发送给这些服务商。","alert.retry":"重新检查","alert.search":"dsh 的搜索没有交给 searchrelay","alert.search.hint":"其他插件或 dsh 自带的网页搜索设置覆盖了它。点击按钮会从 dsh 的配置中移除该覆盖项，并备份被修改的补丁文件。","alert.fetch":"dsh 的网页抓取没有交给 searchrelay","alert.fetch.hint":"如果这不是你的选择，请从 dsh 的 cordis.patch.yml 中删除此条目，然后重启 dsh：","alert.python":"Python 无法启动，搜索暂不可用","alert.python.hint":"如果 searchrelay 被移动或卸载，请先重新安装；再在终端运行以下命令并重启 dsh：","alert.files":"设置文件或密钥文件有误，搜索暂不可用","alert.files.hint":"请按上面的说明修正后重新检查；实在不行再用“全部清除”。","alert.unreachable":"无法连接到 dsh","alert.unreachable.hint":"请确认 dsh 正在运行且插件已启用，然后刷新页面。","alert.error":"searchrelay 无法读取当前状态","alert.error.hint":"请在终端运行以下命令查找原因：","alert.notice":"有一项问题需要处理","alert.notice.hint":"如需完整检查，请在终端运行：","alert.installing":"正在安装 searchrelay 的 Python 环境","alert.installing.hint":"每个版本只需安装一次，离开此页面后会在后台继续。","alert.noPython":"searchrelay 需要 uv 或 Python 3.15","alert.noPython.hint":"两者均未找到。请从 python.org 安装 Python 3.15，或从以下地址安装 uv，然后重新检查：","alert.installFailed":"Python 环境安装失败","alert.installFailed.hint":"请检查网络、代理环境变量，以及 pip 或 uv 配置中的镜像源，然后重新检查。","alert.environment":"Python 环境已损坏，搜索暂不可用","alert.environment.hint":"点击“重新检查”会验证环境，必要时重新安装。","alert.route":"改用 searchrelay","alert.restart":"重启 dsh 后生效","alert.restart.hint":"如果重启后仍有此提示，请检查 dsh 命令行中的 --patch 参数。",notSaved:"{label}未保存。{error}",import:"导入","import.offer":"发现旧搜索插件的密钥或设置","import.offer.hint":"导入只会补充 searchrelay 缺少的内容，不会修改旧插件的文件。","import.done":"导入完成","import.done.hint":"现在可以卸载旧插件，并删除它保存的密钥。","import.imported":"已导入","import.skipped":"未导入","import.keyFiles":"仍有明文密钥","error.integer":"请输入 {min} 到 {max} 之间的整数，不要带单位或小数点。","error.masked":"请重新输入代理的用户名和密码，不能保留 ***。","error.plain_http":"此引擎的地址是明文 HTTP，会泄露密钥。","error.format.region":"请输入两位国家或地区代码（如 cn、us），或 intl。","error.format.language":"请输入语言代码，如 zh-cn、en。","error.format.sites":"请输入域名（如 example.com），用逗号分隔。","error.format.exclude_sites":"请输入域名（如 example.com），用逗号分隔。","error.format.allow_private":"请输入主机名、IP 地址或 CIDR 网段，用逗号分隔。","error.format.proxy":"请输入 HTTP 或 SOCKS5 代理地址，如 http://127.0.0.1:7890。","error.format.base_url":"请输入完整地址（如 https://search.example.com），不能包含密码、查询参数或片段。","error.key_masked":"第 {line} 行是打码后的密钥，请到服务商网站复制完整密钥。","error.key_space":"第 {line} 行含有空格，请每行粘贴一个密钥。","error.key_assignment":"第 {line} 行的密钥前带有 NAME=，请只粘贴密钥本身。","error.key_character":"第 {line} 行含有密钥中不应出现的字符。","error.key_too_long":"第 {line} 行过长，不是有效的密钥。","error.key_missing":"请至少粘贴一个密钥。","error.key_file_too_large":"此引擎的密钥文件将超出大小上限。","error.stale_key":"密钥列表已过期，未做任何更改。请核对列表后重试。","error.unreachable":"无法连接到 dsh。","step.discovery":"正在查找 uv 或 Python 3.15…","step.python":"uv 正在查找或下载 Python 3.15…","step.lock":"另一个 dsh 进程正在安装，等待其完成…","step.packages":"正在下载并安装依赖包…","step.verification":"正在验证安装…"}};var m=require("react");var F=require("react");var _e=require("@deepseek-ai/dsh-client-ui-primitives"),h=require("react");var q=(e,t)=>new Intl.NumberFormat(e("locale"),{maximumFractionDigits:2}).format(t),z=(e,t,r)=>e(`${t}.${r===1?"one":"other"}`,{n:q(e,r)}),X=(e,t)=>t<1e3?e("time.ms",{n:t}):e("time.seconds",{n:(t/1e3).toFixed(1)});function Q(e,t){let r=new Date(t*1e3),n=r.toDateString()===new Date().toDateString(),a=Math.abs(t-Date.now()/1e3)<7*86400;return new Intl.DateTimeFormat(e("locale"),{...!n&&{month:"short",day:"numeric"},...a&&{hour:"numeric",minute:"2-digit"}}).format(r)}var D=(e,t,r,n)=>e(t)===t?r:e(t,n);function ke(e,{message:t,data:r}){let{code:n,setting:a,...s}=r??{};for(let[c,o]of Object.entries(s))typeof o=="number"&&(s[c]=q(e,o));let i=n==="format"?`error.format.${a.split(".").at(-1)}`:`error.${n}`;return D(e,i,e("failed",{error:t}),s)}var N=require("react");async function Y(e){try{let t=await fetch("api/searchrelay/rpc",{method:"POST",headers:{"content-type":"application/json"},body:JSON.stringify(e)});if(!t.ok)throw new Error(`HTTP ${t.status}`);return await t.json()}catch(t){return{error:{kind:"unreachable",message:t.message,data:{code:"unreachable"}}}}}var Z=new Set;async function xe(e){for(;Z.size>=4;)await Promise.race(Z);let t=Y(e).finally(()=>Z.delete(t));return Z.add(t),t}var at=3e4,st=1e3,ve={isBusy:!1,error:null},ce=(0,N.createContext)(null),u=()=>(0,N.useContext)(ce);function be(){let[e,t]=(0,N.useState)({view:null,host:null,loadError:null}),[r,n]=(0,N.useState)({}),a=(0,N.useMemo)(()=>ot(t),[]),s=e.loadError?.kind==="installing";return(0,N.useEffect)(()=>{a.reloadView()},[a]),(0,N.useEffect)(()=>{let i=()=>document.hidden||a.reloadView(),o=setInterval(i,s?st:at);return window.addEventListener("focus",i),()=>{clearInterval(o),window.removeEventListener("focus",i)}},[a,s]),{...e,...a,retained:r,setRetained:n}}function ot(e){let t=o=>e(l=>({...l,...o})),r=Promise.resolve();async function n(o){let l=r.then(()=>Y(o));r=l;let d=await l;return d.result&&l===r&&t({view:d.result.view,host:d.host,loadError:null}),d}async function a(o="view"){let{error:l,host:d}=await n({action:o});l&&t({loadError:l,host:d})}async function s(o){let{result:l,error:d}=await n(o);if(await(d?a():r),d)throw d;return l}async function i(o){let{result:l,error:d}=await xe(o);if(await a(),d)throw d;return l}function c(o){e(l=>({...l,view:{...l.view,engines:o}}))}return{reloadView:a,applyChange:s,callVendor:i,previewOrder:c}}function H(e,t){let{retained:r,setRetained:n}=u(),a=s=>n(i=>({...i,[e]:typeof s=="function"?s(i[e]??t):s}));return[r[e]??t,a]}function E(e){let t=(0,N.useId)(),[r,n]=H(e??t,ve);async function a(s){n({isBusy:!0,error:null});try{await s(),n(ve)}catch(i){n({isBusy:!1,error:i})}}return{...r,runJob:a}}var it={chevron:"m6 4 4 4-4 4",grip:"M6 4h0M10 4h0M6 8h0M10 8h0M6 12h0M10 12h0",external:"M5.5 10.5l5-5M6 5h5v5"},W=({name:e})=>(0,h.createElement)("svg",{className:"sr-icon","data-icon":e,viewBox:"0 0 16 16","aria-hidden":!0},(0,h.createElement)("path",{d:it[e]})),B=({tone:e,children:t})=>(0,h.createElement)("span",{className:"sr-tag","data-tone":e},t),b=({id:e,children:t})=>(0,h.createElement)("p",{id:e,className:"sr-hint"},t),ee=(...e)=>e.filter(Boolean).map(t=>(0,h.createElement)("span",{key:t,className:"sr-phrase"},t));function _({error:e,label:t}){let{t:r}=u();if(!e)return null;let n=ke(r,e),a=t?r("notSaved",{label:t,error:n}):n;return(0,h.createElement)("p",{className:"sr-error",role:"alert"},a)}function U({text:e,detail:t,command:r,button:n,tone:a="danger",children:s}){let{t:i}=u();return(0,h.createElement)("div",{className:"sr-alert",role:a==="info"?"status":"alert","data-tone":a},(0,h.createElement)("div",{className:"sr-row-text"},(0,h.createElement)("strong",null,i(e)),t&&(0,h.createElement)("p",{className:"sr-detail"},t),(0,h.createElement)("p",null,i(`${e}.hint`),r&&" ",r&&(0,h.createElement)("code",null,r)),s),n)}function te({title:e,entries:t}){let r=t.filter(([,n])=>n).map(([n,a])=>(0,h.createElement)(h.Fragment,{key:n},(0,h.createElement)("dt",null,n),(0,h.createElement)("dd",null,a)));return r.length===0?null:(0,h.createElement)("div",{className:"sr-definitions"},e&&(0,h.createElement)("h5",{className:"sr-label"},e),(0,h.createElement)("dl",null,r))}var I=({isBlocked:e,onClick:t,...r})=>(0,h.createElement)(_e.Button,{variant:"outline",size:"sm","aria-disabled":!!e,onClick:n=>e||t(n),...r});function re({label:e,confirmLabel:t,warning:r,onConfirm:n,...a}){let[s,i]=(0,h.useState)(!1);function c(d){d.detail>1||(i(!s),s&&n())}let o=(0,h.createElement)(I,{...a,"data-danger":s?"armed":"idle",onClick:c,onBlur:()=>i(!1),onKeyDown:d=>d.repeat&&d.preventDefault()},s?t:e),l=s&&r&&(0,h.createElement)("p",{className:"sr-error",role:"alert"},r);return(0,h.createElement)(h.Fragment,null,o,l)}function V({title:e,aside:t,children:r}){let n=(0,h.useId)();return(0,h.createElement)("section",{className:"sr-section","aria-labelledby":n},(0,h.createElement)("div",{className:"sr-section-head"},(0,h.createElement)("h4",{id:n},e),t),r)}function ne({title:e,isOpen:t,onToggle:r,children:n,collapsedContent:a}){let s=(0,h.createElement)("button",{type:"button",className:"sr-toggle","aria-expanded":t,onClick:r},e,(0,h.createElement)(W,{name:"chevron"}));return(0,h.createElement)(V,{title:s},t?n:a)}function Ce(){let{t:e,view:t,host:r}=u(),[n,a]=(0,F.useState)(!1),i={paths:Object.entries({...t.paths,command:r?.command}).map(([c,o])=>[D(e,`path.${c}`,c),o]),versions:Object.entries({...t.versions,dsh:r?.version}),addresses:t.engines.map(c=>[c.name,c.address])};return(0,F.createElement)(ne,{title:e("advanced"),isOpen:n,onToggle:()=>a(!n)},Object.entries(i).map(([c,o])=>(0,F.createElement)(te,{key:c,title:e(`advanced.${c}`),entries:o})))}function Se({onCleared:e}){let{t,applyChange:r,announce:n}=u(),a=E(),[s,i]=(0,F.useState)([]),c=()=>a.runJob(async()=>{i((await r({action:"clear"})).kept),n(t("clear.done")),e()}),o=s.join(", ");return(0,F.createElement)("div",{className:"sr-field","data-kind":"switch"},(0,F.createElement)("span",{className:"sr-label"},t("clear.title")),(0,F.createElement)(b,null,o?t("clear.kept",{files:o}):t("clear.hint")),(0,F.createElement)(re,{label:t("clear"),confirmLabel:t("clear.confirm"),warning:t("clear.warning"),isBlocked:a.isBusy,onConfirm:c}),(0,F.createElement)(_,{error:a.error}))}var y=require("react");function Ee(){let{view:e,host:t,loadError:r}=u(),n=e?.notices.join(`
`);return(0,y.createElement)(y.Fragment,null,r&&(0,y.createElement)(lt,r),t&&!t.routed.search&&(0,y.createElement)(ct),t?.routed.search&&!t.routed.fetch&&(0,y.createElement)(j,{text:"alert.fetch",command:"- id: web",tone:"warning"}),!r&&e?.config_error&&(0,y.createElement)(j,{text:"alert.files",detail:e.config_error}),n&&(0,y.createElement)(Te,{text:"alert.notice",detail:n,tone:"warning"}))}function lt({kind:e,message:t,data:r}){let{t:n,host:a}=u();switch(e){case"installing":return(0,y.createElement)(U,{text:"alert.installing",detail:n(`step.${r.step}`),tone:"info"});case"no_python":return(0,y.createElement)(j,{text:"alert.noPython",command:"https://docs.astral.sh/uv/"});case"install_failed":return(0,y.createElement)(j,{text:"alert.installFailed",detail:r.cause});case"python":return a.command==="searchrelay"?(0,y.createElement)(j,{text:"alert.python",detail:r.cause,command:"searchrelay dsh install"}):(0,y.createElement)(j,{text:"alert.environment",detail:r.cause});case"unreachable":return(0,y.createElement)(j,{text:"alert.unreachable",detail:t});default:return(0,y.createElement)(Te,{text:"alert.error",detail:t})}}function j(e){let{t,reloadView:r}=u(),n=E(),a=()=>n.runJob(()=>r("retry")),s=(0,y.createElement)(I,{isBlocked:n.isBusy,onClick:a},t("alert.retry"));return(0,y.createElement)(U,{...e,button:s})}function Te(e){let{host:t}=u();return(0,y.createElement)(j,{...e,command:t?.command&&`${t.command} doctor`})}function ct(){let{t:e,view:t,applyChange:r}=u(),n=E(),[a,s]=(0,y.useState)(null);if(a)return(0,y.createElement)(j,{text:"alert.restart",detail:a.join(`
`),tone:"warning"});let i=()=>n.runJob(async()=>s((await r({action:"restore_routing"})).changes)),c=(0,y.createElement)(I,{isBlocked:n.isBusy||!t,onClick:i},e("alert.route"));return(0,y.createElement)(U,{text:"alert.search",button:c},(0,y.createElement)(_,{error:n.error}))}var S=require("react");var T=require("react");var C=require("react");function de({name:e,text:t=e,hint:r}){let{t:n,view:a,applyChange:s,announce:i}=u(),c=(0,C.useId)(),o=E(`${e}.task`),[l,d]=(0,C.useState)(null),p=(f,{fields:A,onSaved:x}={})=>o.runJob(async()=>{let M={action:"set",name:e,value:f,...A};d(M);try{await s(M)}finally{d(R=>R===M?null:R)}x?.(),i(n("saved"))}),w=(f,A)=>(0,C.createElement)("div",{className:"sr-field","data-kind":A},(0,C.createElement)("label",{htmlFor:c},n(t)),(0,C.createElement)(b,{id:`${c}hint`},r??n(`${t}.hint`)),f,(0,C.createElement)(_,{error:o.error}));return{value:l?l.value:a.settings[e],saveValue:p,renderField:w,error:o.error,controlProps:{id:c,"aria-describedby":`${c}hint`}}}function $({isOn:e=Boolean,onValue:t=!0,offValue:r=!1,...n}){let{value:a,saveValue:s,renderField:i,controlProps:c}=de(n),o=e(a),l=(0,C.createElement)("button",{...c,type:"button",role:"switch",className:"sr-switch","aria-checked":o,onClick:()=>s(o?r:t)});return i(l,"switch")}function G({choices:e,...t}){let{value:r,saveValue:n,renderField:a,controlProps:s}=de(t),i=new Map(e.map(([l,d])=>[JSON.stringify(l),d])),c=JSON.stringify(r);i.has(c)||i.set(c,c);let o=(0,C.createElement)("select",{...s,className:"sr-input",value:c,onChange:l=>n(JSON.parse(l.target.value))},[...i].map(([l,d])=>(0,C.createElement)("option",{key:l,value:l},d)));return a(o)}var dt={text:e=>e,number(e){let t=e.normalize("NFKC").replace(/,(?=\d{3}\b)/g,"");return/^\d{1,15}$/.test(t)?Number(t):e},list:e=>e.split(/[\s,;，；、]+/).filter(Boolean)};function O({kind:e="text",placeholder:t,suggestions:r,...n}){let{value:a,saveValue:s,renderField:i,error:c,controlProps:o}=de(n),[l,d]=H(`${n.name}.draft`,null),p=(0,C.useRef)(!1),w=[a??[]].flat().join(", ");function f(){if(p.current=!1,l===null)return;if(l.text===w&&!c)return d(null);let R=l.text.trim(),ie=()=>d(fe=>fe===l?null:fe),Qe=e==="list"&&{action:"edit_list",base:l.base};s(R||e==="list"?dt[e](R):null,{fields:Qe,onSaved:ie})}let A=r&&`${o.id}list`,x=(0,C.createElement)("input",{...o,className:"sr-input",value:l?.text??w,placeholder:t,list:A,inputMode:e==="number"?"numeric":void 0,autoComplete:"off",spellCheck:!1,"aria-invalid":!!c,onChange(R){p.current=!0,d({text:R.target.value,base:l?l.base:a})},onBlur:()=>p.current&&f(),onKeyDown:R=>R.key==="Enter"&&!R.nativeEvent.isComposing&&f()}),M=r?.map(([R,ie])=>(0,C.createElement)("option",{key:R,value:R},ie));return i((0,C.createElement)("div",{className:"sr-control"},x,A&&(0,C.createElement)("datalist",{id:A},M)))}var P=require("react");var Ne={id:null,number:null},Pe=e=>H(`engines.${e.id}.tests`,{});function Re({engine:e,keys:t}){let{t:r,callVendor:n}=u(),a=(0,P.useId)(),[s,i]=Pe(e),c=Object.values(s).some(d=>d.isPending);async function o({id:d}){let p=w=>i(f=>({...f,[d]:w}));p({isPending:!0});try{p({test:(await n({action:"test_key",engine:e.id,id:d})).test})}catch(w){p({error:w})}}let l=()=>Promise.all((t.length>0?t:[Ne]).map(o));return(0,P.createElement)("div",{className:"sr-field","data-kind":"switch"},(0,P.createElement)("span",{className:"sr-label"},r("test.title")),(0,P.createElement)(b,{id:a},r(t.length>1?"test.hint.each":"test.hint")),(0,P.createElement)(I,{isBlocked:c,onClick:l,"aria-describedby":a},r(c?"test.running":"test")),(0,P.createElement)(ue,{engine:e,keys:t}))}function ue({engine:e,keys:t}){let[r]=Pe(e);return(0,P.createElement)("div",{className:"sr-results",role:"status"},(t.length>0?t:[Ne]).map(({id:n,number:a})=>r[n]&&(0,P.createElement)(ut,{key:n,number:a,...r[n]})))}function ut({number:e,isPending:t,test:r,error:n}){let{t:a}=u();if(n)return(0,P.createElement)(_,{error:n});let s=r?.outcome==="ok"||r?.outcome==="empty",i=[e!==null&&a("keys.name",{n:e}),t&&a("test.running"),r&&D(a,`outcome.${r.outcome}`,a("outcome.other")),r&&X(a,r.ms)];return(0,P.createElement)("div",null,(0,P.createElement)("span",{className:"sr-health","data-tone":r&&(s?"success":"danger")},i.filter(Boolean).join(" · ")),r&&!s&&(0,P.createElement)(b,null,r.message))}var k=require("react");var ae=require("react");var ht=.1,pt={ready:"success",keyless:"success",slow:"warning",resting:"warning",rate_limited:"warning",spent:"warning",capped:"warning",rejected:"danger",unavailable:"danger"};function K({state:e,text:t}){let{t:r}=u(),n={className:"sr-health","data-tone":pt[e]};return(0,ae.createElement)("span",n,t??r(`state.${e}`))}function se({state:e,left:t,total:r,unit:n}){return e==="rejected"||t===null?null:{remaining:t,total:r,unit:n}}function Ae(e){let t=e.filter(n=>n.state!=="rejected"),r=t[0]?.unit;return!r||!t.every(n=>se(n)?.total&&n.unit===r)?null:{remaining:t.reduce((n,a)=>n+(a.usable?a.left:0),0),total:t.reduce((n,a)=>n+a.total,0),unit:r}}function oe({quota:e}){let{t}=u();if(!e?.total)return null;let r=Math.min(Math.max(e.remaining/e.total,0),1),n=Ie(t,e);return(0,ae.createElement)("span",{className:"sr-meter",role:"meter",title:n,"aria-label":n,"aria-valuenow":Math.round(r*100),"data-tone":r<ht?"warning":void 0},(0,ae.createElement)("span",{style:{width:`${r*100}%`}}))}function Ie(e,{remaining:t,total:r,unit:n}){return e(r===null?"usage.remaining":"usage.remainingOf",{remaining:q(e,t),total:q(e,r),unit:D(e,`unit.${n}`,n)})}var he=(e,{cooldown_until:t})=>t!==null&&e("usage.cooldown",{when:Q(e,t)});function Oe(e,t){let r=se(t);return ee(e(`usage.${t.window}`,{n:q(e,t.used)}),r&&Ie(e,r),t.resets_at!==null&&e("usage.resets",{when:Q(e,t.resets_at)}),he(e,t))}function pe({status:e}){let{t}=u(),{last_error_kind:r,last_error_status:n,last_error_at:a}=e;if(!e.last_error)return null;let s=[r?D(t,`outcome.${r}`,r):e.last_error,n&&`HTTP ${n}`,a&&Q(t,a)];return(0,k.createElement)(b,null,t("lastError",{error:s.filter(Boolean).join(" · ")}))}function Le({engine:e}){let{t,applyChange:r,announce:n}=u(),a=E(),s=(0,k.useRef)(null),{keys:i}=e.status,c=({id:o,number:l})=>a.runJob(async()=>{s.current.closest(".sr-panel").querySelector("textarea").focus(),await r({action:"remove_key",engine:e.id,id:o}),n(t("keys.deleted",{n:l}))});return i.length===0&&!a.error?null:(0,k.createElement)("div",{ref:s},i.map(o=>(0,k.createElement)(mt,{key:o.id,status:o,isOnlyKey:i.length===1,isBusy:a.isBusy,removeKey:c})),(0,k.createElement)(_,{error:a.error}))}function mt({status:e,isOnlyKey:t,isBusy:r,removeKey:n}){let{t:a}=u(),s=e.number!==null,i=s?a("keys.name",{n:e.number}):a("keys.none");return(0,k.createElement)("div",{className:"sr-key",role:"group","aria-label":i},(0,k.createElement)("div",{className:"sr-row-text"},(0,k.createElement)("div",{className:"sr-line"},(0,k.createElement)("span",{className:"sr-label"},i),(0,k.createElement)(K,{state:e.state}),e.current&&!t&&(0,k.createElement)(B,null,a("keys.current"))),(0,k.createElement)(b,null,Oe(a,e)),(0,k.createElement)(pe,{status:e})),(0,k.createElement)(oe,{quota:se(e)}),s&&(0,k.createElement)(re,{variant:"ghost",label:a("keys.delete"),confirmLabel:a("keys.delete.confirm"),isBlocked:r,onConfirm:()=>n(e)}))}function Fe({engine:e}){let{t,applyChange:r,announce:n}=u(),a=E(`engines.${e.id}.keys.task`),s=(0,k.useId)(),[i,c]=H(`engines.${e.id}.keys.draft`,""),o=()=>a.runJob(async()=>{let{added:l}=await r({action:"add_keys",engine:e.id,text:i});c(d=>d===i?"":d),n(l>0?z(t,"keys.added",l):t("keys.added.none"))});return(0,k.createElement)("div",{className:"sr-add"},(0,k.createElement)("textarea",{className:"sr-input",rows:2,value:i,placeholder:t("keys.paste"),"aria-label":t("keys.paste"),"aria-describedby":s,"aria-invalid":!!a.error,spellCheck:!1,autoComplete:"off",autoCapitalize:"off",onChange:l=>c(l.target.value)}),(0,k.createElement)(b,{id:s},t("keys.hint")),(0,k.createElement)(I,{variant:"primary",isBlocked:a.isBusy||!i.trim(),onClick:o},t("keys.save")),(0,k.createElement)(_,{error:a.error}))}var gt=["keys","base_url","enabled","daily_limit","monthly_limit","rotate_on"];function Me({engine:e,keys:t}){let{t:r,view:n}=u(),{status:a}=e,s=p=>({name:`engines.${e.id}.${p}`,text:`engine.${p}`}),i=p=>{let w=a[p]===null?r("engine.noLimit"):String(a[p]);return(0,T.createElement)(O,{...s(p),kind:"number",placeholder:w})},c=a.in_use||t.length>0||a.keyless.includes("search"),o=a.keys.some(p=>p.last_error===a.last_error),l=e.paid?{hint:r("engine.enabled.paid"),onValue:!0,offValue:null}:{isOn:p=>p!==!1,onValue:null,offValue:!1},d=[[null,r("rotation.default")],[n.rotation.strict,r("rotation.strict")],[n.rotation.any,r("rotation.any")]];return(0,T.createElement)("div",{className:"sr-panel"},!o&&(0,T.createElement)(pe,{status:a}),(0,T.createElement)(Le,{engine:e}),e.takes_key&&(0,T.createElement)(Fe,{engine:e}),(0,T.createElement)("div",null,s("base_url").name in n.settings&&(0,T.createElement)(O,{...s("base_url"),placeholder:"http://localhost:8080"}),c&&(0,T.createElement)(Re,{engine:e,keys:t}),(0,T.createElement)($,{...s("enabled"),...l}),i("daily_limit"),i("monthly_limit"),e.takes_key&&(0,T.createElement)(G,{...s("rotate_on"),choices:d})))}var me=(e,t)=>gt.map(r=>[r,e[`engines.${t.id}.${r}.task`]?.error]).filter(([,r])=>r);function De({engine:e,keys:t}){let{t:r,retained:n}=u();return(0,T.createElement)("div",{className:"sr-summary"},me(n,e).map(([a,s])=>(0,T.createElement)(_,{key:a,label:r(`engine.${a}`),error:s})),n[`engines.${e.id}.keys.draft`]?.trim()&&(0,T.createElement)(b,null,r("keys.unsaved")),n[`engines.${e.id}.tests`]&&(0,T.createElement)(ue,{engine:e,keys:t}))}var g=require("react");function Be({engine:e,isOpen:t,onToggle:r,handle:n,...a}){let{t:s}=u(),{status:i}=e,c=(0,g.useRef)(null),o=(0,g.useRef)(t);(0,g.useLayoutEffect)(()=>{o.current&&document.activeElement===document.body&&c.current.focus()},[]);let l=ft(e),d=e.free_tier[s("language")],p=ee(l.length>0&&z(s,"keys.count",l.length),e.takes_key?s("engine.freeTier",{tier:d}):d,i.usual_ms!==null&&s("engine.median",{time:X(s,i.usual_ms)}),he(s,i)),w=(0,g.createElement)("button",{ref:c,type:"button",className:"sr-name","aria-expanded":t,onClick:r},e.name);return(0,g.createElement)("li",{className:"sr-row","aria-label":e.name,...a},(0,g.createElement)("div",{className:"sr-row-head"},n,(0,g.createElement)("div",{className:"sr-row-text"},(0,g.createElement)("div",{className:"sr-line"},w,e.operations.map(f=>(0,g.createElement)(B,{key:f},s(`operation.${f}`))),e.paid&&(0,g.createElement)(B,{tone:"warning"},s("engine.paid"))),(0,g.createElement)(b,null,p,e.key_url&&(0,g.createElement)(yt,{engine:e}))),(0,g.createElement)("div",{className:"sr-row-state"},(0,g.createElement)(wt,{engine:e,keys:l}),i.in_use&&(0,g.createElement)(oe,{quota:Ae(i.keys)})),(0,g.createElement)(W,{name:"chevron"})),(0,g.createElement)(t?Me:De,{engine:e,keys:l}))}var ft=e=>e.status.keys.filter(t=>t.number!==null);function yt({engine:e}){let{t}=u();return(0,g.createElement)("a",{className:"sr-link",href:e.key_url,target:"_blank",rel:"noopener noreferrer"},t("engine.getKey"),(0,g.createElement)(W,{name:"external"}))}function wt({engine:e,keys:t}){let{t:r,view:n}=u(),{in_use:a,keyless:s,state:i}=e.status;if(a&&i==="ready"){let o=t.filter(d=>d.state==="rejected").length,l=t.filter(d=>d.usable).length;if(o>0)return(0,g.createElement)(K,{state:"rejected",text:z(r,"keys.rejected",o)});if(l<t.length){let d=r("keys.usable",{n:l,total:t.length});return(0,g.createElement)(K,{state:"capped",text:d})}}return a?(0,g.createElement)(K,{state:i}):s.length>0?(0,g.createElement)(K,{state:i==="ready"?"keyless":i}):(t.length>0||n.settings[`engines.${e.id}.enabled`]===!1)&&(0,g.createElement)(K,{state:"off"})}var $e=require("react");function Ke(e,t){let[r,n]=(0,$e.useState)(null),a=(c,o)=>o!==c&&o>=0&&o<e&&t(c,o);return{getHandleProps:c=>({onKeyDown(o){let l={ArrowUp:c-1,ArrowDown:c+1,Home:0,End:e-1}[o.key];if(o.key==="Escape"&&r)n(null);else{if(l===void 0||r)return;a(c,l)}o.preventDefault()},onPointerDown(o){if(o.button!==0)return;o.currentTarget.setPointerCapture(o.pointerId);let l=[...o.currentTarget.closest("ol").children].map(d=>({top:d.offsetTop,bottom:d.offsetTop+d.offsetHeight}));n({rows:l,from:c,to:c,start:ge(o),shift:0})},onPointerMove(o){r&&n(je(r,ge(o)))},onPointerUp(o){r&&a(c,je(r,ge(o)).to)},onLostPointerCapture:()=>n(null)}),getRowProps:c=>r&&{"data-drag":c===r.from?"dragged":"displaced",style:{transform:`translateY(${kt(r,c)}px)`}}}}var ge=e=>e.clientY-e.currentTarget.closest("ol").getBoundingClientRect().top;function je(e,t){let{rows:r,from:n,start:a}=e,s=r[n],i=Math.min(Math.max(t-a,r[0].top-s.top),r.at(-1).bottom-s.bottom),c=d=>(d.top+d.bottom)/2,o=r.slice(0,n).filter(d=>s.top+i<c(d)),l=r.slice(n+1).filter(d=>s.bottom+i>c(d));return{...e,shift:i,to:n-o.length+l.length}}function kt({rows:e,from:t,to:r,shift:n},a){if(a===t)return n;let s=e[t].bottom-e[t].top+e[1].top-e[0].bottom;return a>=r&&a<t?s:a<=r&&a>t?-s:0}function ze(){let{t:e,view:t,retained:r}=u(),[n,a]=(0,S.useState)(null),[s,i]=(0,S.useState)(!1),c=t.engines.filter(x=>x.status.in_use),o=t.engines.filter(x=>!x.status.in_use),l=o.some(x=>x.id===n),d=s||l,p=(x,M)=>(0,S.createElement)(Be,{key:x.id,engine:x,isOpen:x.id===n,onToggle:()=>{i(d),a(x.id===n?null:x.id)},...M});function w(){i(!d),l&&a(null)}let f=x=>x.length>0&&(0,S.createElement)("ul",{className:"sr-rows"},x.map(M=>p(M))),A=o.filter(x=>me(r,x).length>0);return(0,S.createElement)(S.Fragment,null,(0,S.createElement)(xt,{inUse:c,others:o,renderRow:p}),(0,S.createElement)(ne,{title:e("others",{n:o.length}),isOpen:d,onToggle:w,collapsedContent:f(A)},f(o)))}function xt({inUse:e,others:t,renderRow:r}){let{t:n,applyChange:a,previewOrder:s,announce:i}=u(),c=E(),{getHandleProps:o,getRowProps:l}=Ke(e.length,(w,f)=>{let A=e.toSpliced(w,1).toSpliced(f,0,e[w]);s([...A,...t]);let x=A[f+1]?.id??null;c.runJob(async()=>{await a({action:"move_engine",engine:e[w].id,before:x}),i(n("order.moved",{name:e[w].name,n:f+1}))})}),d=(w,f)=>(0,S.createElement)("button",{type:"button",className:"sr-handle","aria-label":n("order.handle",{name:w.name,n:f+1}),...o(f)},(0,S.createElement)(W,{name:"grip"}),f+1),p=e.map((w,f)=>r(w,{handle:d(w,f),...l(f)}));return(0,S.createElement)(V,{title:n("order"),aside:p.length>1&&(0,S.createElement)(b,null,n("order.hint"))},p.length>0?(0,S.createElement)("ol",{className:"sr-rows"},p):(0,S.createElement)("p",{className:"sr-empty"},n("order.empty")),(0,S.createElement)(_,{error:c.error}))}var L=require("react");function He(){let{t:e,applyChange:t}=u(),r=E(),[n,a]=(0,L.useState)([]),[s,i]=(0,L.useState)(null);if((0,L.useEffect)(()=>{Y({action:"find_imports"}).then(({result:o})=>a(o?.plugins??[]))},[]),s)return(0,L.createElement)(vt,s);if(n.length===0)return null;let c=()=>r.runJob(async()=>i((await t({action:"import"})).report));return(0,L.createElement)(U,{text:"import.offer",detail:n.join(", "),tone:"info",button:(0,L.createElement)(I,{variant:"primary",isBlocked:r.isBusy,onClick:c},e("import"))},(0,L.createElement)(_,{error:r.error}))}function vt({carried:e,not_carried:t,plain_text_keys:r}){let{t:n}=u(),a=[[n("import.imported"),e.join(`
`)],[n("import.skipped"),t.join(`
`)],[n("import.keyFiles"),r.join(`
`)]];return(0,L.createElement)(U,{text:"import.done",tone:"info"},(0,L.createElement)(te,{entries:a}))}var v=require("react");var bt=["cn","hk","tw","us","gb","jp","kr","sg","de","fr"],_t=["zh-cn","zh-tw","en","ja","ko","de","fr","es","ru"];function Ue(){let{t:e,view:t}=u(),r=(o,l)=>{let d=new Intl.DisplayNames(e("locale"),{type:o});return l.map(p=>[p,d.of(p.toUpperCase())])},n=(o,l,d)=>(0,v.createElement)(G,{name:o,choices:l.map(p=>[p,e(`${o}.${p??"any"}`)]),...d}),a=t.settings["routing.strategy"],s=t.settings["fetch.enabled"],i=t.settings["fetch.local"]||t.settings["fetch.engines"],{strict:c}=t.rotation;return(0,v.createElement)(v.Fragment,null,(0,v.createElement)(V,{title:e("search")},(0,v.createElement)(O,{name:"search.count",kind:"number"}),(0,v.createElement)(O,{name:"search.read",kind:"number"}),(0,v.createElement)(O,{name:"search.region",placeholder:e("unset"),suggestions:[["intl",e("search.region.intl")],...r("region",bt)]}),(0,v.createElement)(O,{name:"search.language",placeholder:e("unset"),suggestions:r("language",_t)}),n("search.freshness",[null,"day","week","month","year"]),(0,v.createElement)(O,{name:"search.sites",kind:"list",placeholder:e("unset")}),(0,v.createElement)(O,{name:"search.exclude_sites",kind:"list",placeholder:e("none")})),(0,v.createElement)(V,{title:e("routing")},n("routing.strategy",["hedge","fallback","race","merge"],{hint:e(`routing.strategy.${a}.hint`)}),["race","merge"].includes(a)&&(0,v.createElement)(G,{name:"routing.width",choices:[2,3,4].map(o=>[o,o])}),n("routing.keyless",["auto","last","never"]),(0,v.createElement)($,{name:"routing.rotate_on",isOn:o=>String(o)===String(c),onValue:c,offValue:null})),(0,v.createElement)(V,{title:e("tools")},(0,v.createElement)($,{name:"fetch.enabled"}),s&&(0,v.createElement)($,{name:"fetch.local"}),s&&(0,v.createElement)($,{name:"fetch.engines",hint:i?null:e("fetch.noFetcher")}),s&&(0,v.createElement)(O,{name:"fetch.allow_private",kind:"list",placeholder:e("none")}),(0,v.createElement)($,{name:"dsh.advanced_tools"}),(0,v.createElement)(O,{name:"network.proxy",placeholder:e("network.proxy.unset")})))}var Ct=3e3;function Ve({t:e}){let t=be(),[r,n]=(0,m.useState)(null),[a,s]=(0,m.useState)(0);(0,m.useEffect)(()=>{let l=r&&setTimeout(n,Ct,null);return()=>clearTimeout(l)},[r]);let{view:i,loadError:c}=t,o=l=>n({text:l});return(0,m.createElement)(ce.Provider,{value:{...t,t:e,announce:o}},(0,m.createElement)("div",{className:"sr-card",role:"region","aria-label":"searchrelay"},(0,m.createElement)(Ee),!i&&!c&&(0,m.createElement)(b,null,e("loading")),i&&!i.config_error&&(0,m.createElement)(m.Fragment,{key:a},(0,m.createElement)(He),(0,m.createElement)(St),(0,m.createElement)(ze),(0,m.createElement)(Ue)),i&&(0,m.createElement)(Ce),i&&(0,m.createElement)(Se,{onCleared:()=>{s(a+1),t.setRetained({})}}),(0,m.createElement)("div",{className:"sr-announcer",role:"status"},r&&(0,m.createElement)("span",null,r.text))))}function St(){let{t:e,view:t,host:r,loadError:n,callVendor:a,announce:s}=u(),i=E(),c=t.engines.map(l=>l.status),o=()=>i.runJob(async()=>{let{notices:l}=await a({action:"refresh"});if(l.length>0)throw new Error(l.join(" "));s(e("refresh.done"))});return(0,m.createElement)("header",{className:"sr-header"},!n&&r.routed.search&&(0,m.createElement)(Et,{statuses:c}),(0,m.createElement)(b,null,e("applies")),c.some(l=>l.in_use)&&(0,m.createElement)(I,{isBlocked:i.isBusy,onClick:o,title:e("refresh.hint")},e(i.isBusy?"refresh.running":"refresh")),(0,m.createElement)(_,{error:i.error}))}function Et({statuses:e}){let{t}=u(),r=e.filter(({in_use:n,state:a})=>n&&(a==="ready"||a==="slow")).length;return r>0?(0,m.createElement)(B,{tone:"success"},z(t,"ready",r)):e.some(n=>n.keyless.includes("search"))?(0,m.createElement)(B,{tone:"info"},t("ready.keyless")):(0,m.createElement)(B,{tone:"danger"},t("ready.none"))}var qe=`/* Colours and radii are dsh's own tokens, so the card follows its theme. Fallbacks serve 0.1. */

.sr-card {
  --sr-line: 0.5px solid var(--dsw-alias-border-l2);
  --sr-edge: 0.5px solid var(--dsw-alias-border-l4);
  --sr-accent: var(--dsw-alias-state-business-primary);
  --sr-radius: var(--dsw-radius-lg, 12px);
  --sr-small-radius: var(--dsw-radius-md, 8px);
  --sr-danger-text: color-mix(
    in srgb,
    var(--dsw-alias-state-error-primary) 65%,
    var(--dsw-alias-label-primary)
  );
  container-type: inline-size;
  display: flex;
  flex-direction: column;
  gap: 24px;
  color: var(--dsw-alias-label-primary);
  font-size: 13px;
  line-height: 20px;
}

:where(.sr-card) :where(h4, h5, p, ol, ul, dl, dd) {
  margin: 0;
  padding: 0;
  overflow-wrap: anywhere;
}

:where(.sr-toggle, .sr-name, .sr-handle, .sr-switch) {
  padding: 0;
  border: 0;
  background: none;
  color: inherit;
  font: inherit;
  cursor: pointer;
}

.sr-card :is(button, a):focus-visible {
  outline: 2px solid var(--sr-accent);
  outline-offset: 2px;
}

/* dsh's state colours and tertiary label have under 4.5:1 contrast as text. */
.sr-card [data-tone] {
  --sr-tone-text: color-mix(in srgb, var(--sr-tone) 50%, var(--dsw-alias-label-primary));
}

.sr-card [data-tone="success"] {
  --sr-tone: var(--dsw-alias-state-success-primary);
}

.sr-card [data-tone="info"] {
  --sr-tone: var(--sr-accent);
}

.sr-card [data-tone="warning"] {
  --sr-tone: var(--dsw-alias-state-warn-primary);
}

.sr-card [data-tone="danger"] {
  --sr-tone: var(--dsw-alias-state-error-primary);
}

.sr-label,
.sr-field > label {
  font-size: 13px;
  font-weight: 500;
}

.sr-hint,
.sr-error {
  color: var(--dsw-alias-label-secondary);
  font-size: 12px;
  line-height: 18px;
}

.sr-error {
  grid-column: 1 / -1;
  width: 100%;
  margin-top: 6px;
  color: var(--sr-danger-text);
}

.sr-phrase {
  display: inline-block;
}

.sr-phrase:not(:last-child)::after {
  content: "·";
  margin-inline: 5px;
}

.sr-link {
  position: relative;
  display: inline-flex;
  align-items: center;
  color: color-mix(in srgb, var(--sr-accent) 70%, var(--dsw-alias-label-primary));
  text-decoration: none;
  white-space: nowrap;
}

.sr-link:hover {
  text-decoration: underline;
}

.sr-icon {
  flex: none;
  width: 16px;
  height: 16px;
  fill: none;
  stroke: currentColor;
  stroke-width: 1.2;
  stroke-linecap: round;
  stroke-linejoin: round;
}

.sr-icon[data-icon="grip"] {
  stroke-width: 2;
}

.sr-icon[data-icon="chevron"] {
  color: var(--dsw-alias-label-secondary);
  pointer-events: none;
}

.sr-toggle[aria-expanded="true"] > .sr-icon,
.sr-row-head:has([aria-expanded="true"]) > .sr-icon {
  rotate: 90deg;
}

.sr-tag {
  padding: 1px 8px;
  border-radius: 999px;
  corner-shape: round;
  background: var(--dsw-alias-interactive-bg-hover);
  color: var(--dsw-alias-label-secondary);
  font-size: 11px;
  font-weight: 500;
  line-height: 17px;
  white-space: nowrap;
}

.sr-tag[data-tone] {
  background: color-mix(in srgb, var(--sr-tone) 12%, transparent);
  color: var(--sr-tone-text);
}

.sr-health {
  display: inline-flex;
  align-items: center;
  gap: 6px;
  color: var(--dsw-alias-label-secondary);
  font-size: 12px;
}

.sr-health::before {
  content: "";
  flex: none;
  width: 6px;
  height: 6px;
  border-radius: 50%;
  corner-shape: round;
  background: var(--sr-tone, var(--dsw-alias-label-caption));
}

.sr-meter {
  display: flex;
  flex: none;
  width: 88px;
  height: 4px;
  overflow: hidden;
  border-radius: 2px;
  background: var(--dsw-alias-border-l3);
}

.sr-meter > span {
  background: var(--sr-tone, var(--sr-accent));
}
`;var We=`/* Buttons, inputs and switches, and the field that labels each. */

.sr-card button[aria-disabled] {
  flex: none;
  white-space: nowrap;
}

.sr-card button[aria-disabled="true"] {
  opacity: 0.4;
  cursor: default;
}

.sr-card button[data-danger] {
  color: var(--sr-danger-text);
}

.sr-card button[data-danger="armed"] {
  background: var(--dsw-alias-interactive-bg-hover-danger);
  font-weight: 500;
}

.sr-input {
  box-sizing: border-box;
  width: 100%;
  height: 32px;
  padding: 0 12px;
  border: var(--sr-edge);
  border-radius: var(--sr-small-radius);
  outline: none;
  background: var(--dsw-alias-bg-layer-3);
  color: inherit;
  font: inherit;
  text-overflow: ellipsis;
}

.sr-input::placeholder {
  color: var(--dsw-alias-label-secondary);
  font-style: italic;
}

.sr-input:focus {
  border-color: var(--sr-accent);
}

.sr-input[aria-invalid="true"] {
  border-color: var(--dsw-alias-state-error-primary);
}

select.sr-input {
  appearance: none;
  padding-right: 32px;
  background-image: url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath d='m4 6 4 4 4-4' fill='none' stroke='gray' stroke-width='1.4' stroke-linecap='round'/%3E%3C/svg%3E");
  background-position: right 10px center;
  background-size: 14px;
  background-repeat: no-repeat;
  cursor: pointer;
}

textarea.sr-input {
  grid-column: 1 / -1;
  height: auto;
  padding-block: 6px;
  resize: vertical;
}

.sr-switch {
  display: flex;
  box-sizing: border-box;
  width: 36px;
  height: 20px;
  padding: 2px;
  border-radius: 999px;
  corner-shape: round;
  background: var(--dsw-alias-border-l3);
}

.sr-switch::before {
  content: "";
  width: 16px;
  height: 16px;
  border-radius: 50%;
  corner-shape: round;
  background: var(--dsw-alias-switch-thumb, #fff);
}

.sr-switch[aria-checked="true"] {
  background: var(--dsw-alias-brand-primary);
}

.sr-switch[aria-checked="true"]::before {
  background: var(--dsw-alias-label-primary-foreground);
  translate: 16px;
}

.sr-field {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 240px;
  align-items: center;
  column-gap: 24px;
  padding: 10px 0;
}

.sr-field + .sr-field {
  border-top: var(--sr-line);
}

.sr-field[data-kind="switch"] {
  grid-template-columns: minmax(0, 1fr) auto;
}

.sr-field > :nth-child(3) {
  grid-area: 1 / 2 / 3;
}
`;var Je=`/* Sections, engine rows and alerts, and their layout in a narrow window. */

.sr-header,
.sr-section-head,
.sr-line {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 2px 6px;
}

.sr-header {
  gap: 6px 10px;
  min-height: 28px;
}

.sr-header > .sr-tag {
  padding: 3px 10px;
  font-size: 12px;
}

.sr-header > button {
  margin-left: auto;
}

.sr-section-head {
  align-items: baseline;
  column-gap: 10px;
}

.sr-section-head > h4 {
  font-size: 14px;
  font-weight: 500;
}

.sr-toggle {
  display: flex;
  align-items: center;
  gap: 4px;
}

.sr-rows {
  position: relative;
  display: flex;
  flex-direction: column;
  gap: 8px;
  margin-top: 12px;
  list-style: none;
}

.sr-empty {
  margin-top: 12px;
  padding: 20px;
  border: 1px dashed var(--dsw-alias-border-l3);
  border-radius: var(--sr-radius);
  color: var(--dsw-alias-label-secondary);
  text-align: center;
}

.sr-row {
  border: var(--sr-edge);
  border-radius: var(--sr-radius);
  background: var(--dsw-alias-bg-layer-2);
}

.sr-row[data-drag="dragged"] {
  z-index: 1;
  box-shadow: var(--dsw-shadow-lv2);
}

.sr-row-head {
  position: relative;
  display: flex;
  align-items: center;
  gap: 10px;
  padding: 10px 14px;
}

.sr-row-text {
  display: flex;
  flex: 1;
  flex-direction: column;
  gap: 2px;
  min-width: 0;
}

.sr-row-state {
  display: flex;
  flex: none;
  flex-direction: column;
  align-items: flex-end;
  gap: 6px;
}

.sr-name {
  margin-right: 2px;
  font-size: 14px;
  font-weight: 500;
}

/* The whole head opens the row; the handle and the link lie above this. */
.sr-name::after {
  content: "";
  position: absolute;
  inset: 0;
}

.sr-handle {
  z-index: 1;
  display: flex;
  align-self: stretch;
  align-items: center;
  gap: 2px;
  margin-left: -6px;
  padding: 0 6px 0 2px;
  border-radius: 8px;
  color: var(--dsw-alias-label-secondary);
  font-variant-numeric: tabular-nums;
  cursor: grab;
  touch-action: none;
  user-select: none;
}

.sr-handle:hover {
  background: var(--dsw-alias-interactive-bg-hover);
}

.sr-handle:active {
  cursor: grabbing;
}

.sr-panel {
  display: flex;
  flex-direction: column;
  gap: 8px;
  margin: 0 14px;
  padding: 10px 0 4px;
  border-top: var(--sr-line);
}

.sr-summary:not(:empty, :has(> .sr-results:only-child:empty)) {
  margin: -6px 14px 10px;
}

.sr-key {
  display: flex;
  align-items: center;
  gap: 12px;
  padding: 4px 0;
}

.sr-key .sr-line {
  column-gap: 10px;
}

.sr-add {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: center;
  gap: 8px 24px;
  padding: 4px 0 12px;
  border-bottom: var(--sr-line);
}

.sr-results {
  grid-column: 1 / -1;
}

.sr-results > div {
  margin-top: 4px;
}

.sr-definitions {
  margin-top: 12px;
}

.sr-definitions > dl {
  display: grid;
  grid-template-columns: 104px minmax(0, 1fr);
  gap: 2px 12px;
  margin-top: 4px;
  color: var(--dsw-alias-label-secondary);
  font-size: 12px;
}

.sr-definitions dd {
  white-space: pre-line;
}

.sr-alert {
  display: flex;
  align-items: flex-start;
  gap: 12px;
  padding: 12px 14px;
  border-radius: var(--sr-radius);
  background: color-mix(in srgb, var(--sr-tone) 9%, transparent);
}

.sr-alert strong {
  color: var(--sr-tone-text);
  font-weight: 500;
}

.sr-alert code {
  display: inline-block;
  padding: 0 6px;
  border-radius: 4px;
  background: var(--dsw-alias-interactive-bg-hover);
  font-size: 12px;
  user-select: all;
}

.sr-detail {
  color: var(--dsw-alias-label-secondary);
  font-size: 12px;
  white-space: pre-wrap;
}

.sr-announcer {
  position: sticky;
  bottom: 24px;
  z-index: 2;
  display: flex;
  align-items: flex-end;
  justify-content: center;
  height: 0;
  margin-top: -24px;
  pointer-events: none;
}

.sr-announcer > span {
  padding: 6px 14px;
  border-radius: var(--sr-small-radius);
  background: var(--dsw-alias-toast-bg);
  box-shadow: var(--dsw-shadow-lv2);
  color: var(--dsw-alias-toast-label, #fff);
}

@container (width < 480px) {
  .sr-field:not([data-kind="switch"]) {
    grid-template-columns: minmax(0, 1fr);
  }

  .sr-field:not([data-kind="switch"]) > :nth-child(3) {
    grid-area: auto;
    margin-top: 6px;
  }

  .sr-row-head {
    display: grid;
    grid-template: "handle text chevron" "handle state chevron" / auto minmax(0, 1fr) auto;
    gap: 0;
  }

  .sr-handle {
    grid-area: handle;
    margin-right: 6px;
  }

  .sr-row-head > .sr-row-text {
    grid-area: text;
  }

  .sr-row-head > .sr-icon {
    grid-area: chevron;
    margin-left: 8px;
  }

  .sr-row-state {
    grid-area: state;
    flex-direction: row;
    align-items: center;
    gap: 10px;
  }

  .sr-row-head .sr-phrase {
    display: inline;
  }

  .sr-meter {
    width: 44px;
  }

  .sr-alert {
    flex-direction: column;
  }
}

@media (prefers-reduced-motion: no-preference) {
  .sr-row[data-drag="displaced"] {
    transition: transform 0.15s ease;
  }

  .sr-icon,
  .sr-switch::before {
    transition:
      rotate 0.12s ease,
      translate 0.12s ease;
  }
}
`;var J="searchrelay",Rt=["slots","locale"];function At(e){try{e.effect(()=>e.locale.register(J,{en:ye.card,zh:we.card})),e.effect(It),Ot(e.slots)}catch(t){console.error("searchrelay: the settings card could not be mounted",t)}}function It(){let e=document.createElement("style");return e.dataset.plugin=J,e.textContent=qe+We+Je,document.head.append(e),()=>e.remove()}function Ot(e){let t={name:"settings.plugins.tab",id:J,order:50,label:()=>J},r={name:"plugins.bundle.config",key:J},n=s=>e.register({...s,locale:J},Ve),a=e.inject(t.name,()=>n(t));e.inject(r.name,()=>(a(),n(r)))}})();
      return module.exports;
    } catch (error) {
      console.error("searchrelay: the settings card could not load", error);
      return { apply() {} };
    }
  },
});
