#pragma once

namespace crowd {

inline constexpr char kReportStyle[] = R"(
:root{color-scheme:light dark;--page:#f4f5f7;--card:#fff;--ink:#1c2430;--soft:#5a6575;--rule:#e1e5ea;
--blue:#2563b8;--good:#1a7446;--warn:#96590a;--bad:#c0392b;--off:#c8500e}
@media screen and (prefers-color-scheme:dark){:root{--page:#12161c;--card:#1b212a;--ink:#e6eaf0;
--soft:#9aa6b6;--rule:#2e3745;--blue:#6aa5f5;--good:#5cc48d;--warn:#e6b055;--bad:#f2877b;--off:#f09858}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--ink);
font:14px/1.5 system-ui,-apple-system,"Segoe UI",Roboto,"Liberation Sans",sans-serif}
main{max-width:1080px;margin:auto;padding:28px 20px}
h1{font-size:26px;line-height:1.2;margin:0 0 4px}
h2{font-size:17px;margin:0 0 2px}
td{overflow-wrap:break-word}
h1,p,li,figcaption{overflow-wrap:anywhere}
.part{font-size:22px;margin-top:44px}
.back{margin:0;font-size:12px}
a{color:var(--blue);overflow-wrap:anywhere}
li bdi{display:inline-block;max-width:100%}
p{margin:0 0 12px}
section>:last-child{margin-bottom:0}
ul{margin:0;padding-left:20px}
li{margin:3px 0}
.lead,small,footer,dt,th{color:var(--soft)}
.lead:empty{margin:6px}
small,footer{font-size:12px}
code{font:12.5px ui-monospace,Menlo,Consolas,monospace}
section,.tiles div{background:var(--card);border:1px solid var(--rule);border-radius:8px}
section{padding:16px 20px;margin-bottom:14px;min-width:0}
.tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(130px,1fr));gap:10px;margin:16px 0 14px}
.tiles div{padding:10px 14px}
dd{margin:0;font-size:22px;font-weight:600}
.pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(400px,100%),1fr));gap:0 14px}
.beside{align-items:center;gap:10px 36px}
.scroll{overflow-x:auto;margin-bottom:10px}
.stack .scroll{margin:0}
table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums}
th{font-size:12px;font-weight:600;white-space:nowrap}
th,td{padding:4px 16px 4px 0;text-align:left;border-bottom:1px solid var(--rule)}
tbody tr:last-child td{border:0}
td bdi{display:inline-block;width:max-content;max-width:18em;overflow:hidden;text-overflow:ellipsis;
vertical-align:top}
td small bdi{vertical-align:baseline;overflow:visible}
a bdi{text-decoration:underline}
.captioned td{border:0;padding:8px 16px 0 0}
.caption{padding:2px 0 8px}
.caption div{width:fit-content;padding-left:10px;border-left:3px solid var(--rule);overflow:hidden;
overflow-wrap:anywhere}
.slim{width:9%;min-width:50px}
details{margin-bottom:12px}
summary{cursor:pointer;font-weight:600}
details ul{columns:190px;padding:0;list-style:none}
details li{margin:0;break-inside:avoid}
.n{text-align:right;white-space:nowrap}
.wide{width:36%;min-width:110px}
.gap{text-align:center;color:var(--soft)}
.scale{display:flex;justify-content:space-between;font-weight:400}
.vote{margin-right:12px;white-space:nowrap}
.vote bdi{max-width:9em}
.badge{padding:1px 8px;border:1px solid;border-radius:10px;font-size:12px;white-space:nowrap}
.good{color:var(--good)}.warn{color:var(--warn)}.bad{color:var(--bad)}.plain{color:var(--soft)}
svg{color:var(--blue)}
svg.good{color:var(--blue)}
svg text{fill:var(--soft);font-size:11px}
.plot{display:block;width:100%;max-width:520px}
.bar{display:block;width:100%;height:14px;overflow:visible}
.mark{fill:currentColor}.off{fill:var(--off)}
.grid{stroke:var(--rule)}
.span{stroke:currentColor;stroke-width:4;stroke-linecap:round;opacity:.4}
.line{fill:none;stroke:currentColor;stroke-width:2}
.ideal{stroke:var(--soft);stroke-dasharray:4 4}
.marks{margin-top:14px}.spans{min-width:560px}.spans td{padding:1px 8px 1px 0;border:0}
.spans td:first-child{width:8em}.spans bdi{max-width:7.5em}.spans td>svg{display:block;width:100%}
.spans rect{opacity:.3}.spans text{fill:var(--ink)}.spans .kept rect{opacity:1}.spans .kept text{fill:#fff}
.spans .ticks text{fill:var(--soft);text-anchor:middle}
.boxes{display:block;width:100%;fill:none;border:1px solid var(--rule);border-radius:4px}
.boxes .kept{fill:var(--ink);fill-opacity:.1;stroke:var(--ink);stroke-width:2.5}.boxes text{fill:var(--ink)}
.unseen{fill:none;stroke:var(--rule)}
.maps{display:flex;flex-wrap:wrap;gap:18px 44px;margin-bottom:10px}
figure{margin:0;max-width:100%;break-inside:avoid}
figcaption{width:0;min-width:max(100%,170px);margin-bottom:4px}
figcaption small{display:inline-block}
.texts{padding:10px 0;border-top:1px solid var(--rule);break-inside:avoid}.texts p{margin:0 0 4px}
.texts dl{display:grid;grid-template-columns:min(7em,22%) minmax(0,1fr);gap:3px 14px;margin:0}
.texts dt,.texts dd{font:inherit;overflow-wrap:anywhere}
mark{color:inherit;background:#f0985850;border-bottom:2px solid var(--off)}
.lack:before{content:"\2022";margin:0 3px;color:var(--off);font-style:normal;font-weight:700}
.heat{display:block;max-width:100%;text-anchor:middle}
.heat .light{fill:var(--card)}.heat .dark{fill:var(--ink)}
@media screen and (max-width:640px){main{padding:18px 10px}section{padding:12px}
h1{font-size:22px}
.tiles{grid-template-columns:repeat(3,1fr);gap:6px}.tiles div{padding:6px 8px;min-width:0}
dt{font-size:12px}dd{font-size:17px;overflow-wrap:anywhere}
th,td{padding-right:8px}td bdi{max-width:7.5em}
.wide{min-width:50px}.extra,.stack thead,.stack .slim,.stack td:empty{display:none}
.stack table,.stack tbody{display:block}
.stack tr{display:flex;flex-wrap:wrap;gap:2px 14px;padding:8px 0;border-bottom:1px solid var(--rule)}
.stack tr:last-child,.stack .captioned{border:0;padding-bottom:0}
.stack td{padding:0;border:0;min-width:0}.stack td>bdi,.stack a bdi{max-width:100%}
.stack .key{width:100%;font-weight:600}
td[data-label]:before{content:attr(data-label) " ";color:var(--soft);font-size:12px}}
@media print{body{background:none;font-size:12px}main{padding:0}.back{display:none}
.tiles{grid-template-columns:repeat(auto-fit,minmax(90px,1fr))}
.pair{grid-template-columns:1fr 1fr}.scroll{overflow:visible}th,td{padding-right:8px}th{white-space:normal}
td bdi{max-width:11em}.maps{gap:10px}::details-content{content-visibility:visible}
.part{break-before:page;margin-top:0}
tr,.pair{break-inside:avoid}h2,.lead,.captioned{break-after:avoid}}
)";

}  // namespace crowd
