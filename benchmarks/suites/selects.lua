-- oltp_read_write, with one more point select for each step of div_precision_increment above its default.
-- That variable does not bear on these statements, so it can give one contender a known handicap.

require("oltp_read_write")

local connect = thread_init

function thread_init(...)
   connect(...)
   sysbench.opt.point_selects = sysbench.opt.point_selects + con:query_row("SELECT @@div_precision_increment") - 4
end
