-- Derived from TPC-C. The five transactions follow clauses 2.4 to 2.8 of its specification, with no think time.
-- Each draws its own home warehouse, so that any number of threads works on all the data.

local mix = require("mix")

local TYPES = { "new_order", "payment", "order_status", "delivery", "stock_level" }
local ITEMS, DISTRICTS, CUSTOMERS = 100000, 10, 3000
local SYLLABLES = { [0] = "BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING" }

sysbench.cmdline.options = {
   warehouses = { "Number of warehouses", 0 },
   name_constant = { "NURand's constant for last names", 0 },
   customer_constant = { "NURand's constant for customer numbers", 0 },
   item_constant = { "NURand's constant for item numbers", 0 },
}

local uniform, floor = sysbench.rand.uniform, math.floor
local execute, select_row, select_rows, commit = mix.execute, mix.select_row, mix.select_rows, mix.commit

local function in_percent(share)
   return uniform(1, 100) <= share
end

local function nurand(spread, low, high, constant)
   return (bit.bor(uniform(0, spread), uniform(low, high)) + constant) % (high - low + 1) + low
end

local function home()
   return uniform(1, sysbench.opt.warehouses), uniform(1, DISTRICTS)
end

-- Any other warehouse, or the same one if it is the only one.
local function remote(warehouse)
   local count = sysbench.opt.warehouses
   return count > 1 and (warehouse - 1 + uniform(1, count - 1)) % count + 1 or warehouse
end

local function customer_by_number()
   return nurand(1023, 1, CUSTOMERS, sysbench.opt.customer_constant)
end

-- Six in ten give a last name. Of those who have it, this takes the middle one by first name.
local function customer_by_name_or_number(warehouse, district)
   if not in_percent(60) then
      return customer_by_number()
   end
   local number = nurand(255, 0, 999, sysbench.opt.name_constant)
   local name = SYLLABLES[floor(number / 100)] .. SYLLABLES[floor(number / 10) % 10] .. SYLLABLES[number % 10]
   local namesakes = select_rows(
      "SELECT c_id FROM customer WHERE c_w_id = %d AND c_d_id = %d AND c_last = '%s' ORDER BY c_first",
      warehouse, district, name)
   return tonumber(namesakes[math.ceil(#namesakes / 2)][1])
end

-- The lines are sorted, so that two orders lock their stock in the same order and do not deadlock.
-- In one order of a hundred, the last item does not exist.
local function order_lines(warehouse)
   local lines, all_local = {}, 1
   for number = 1, uniform(5, 15) do
      local supplier = in_percent(1) and remote(warehouse) or warehouse
      lines[number] = { item = nurand(8191, 1, ITEMS, sysbench.opt.item_constant), supplier = supplier }
      all_local = supplier == warehouse and all_local or 0
   end
   table.sort(lines, function(a, b) return a.supplier * ITEMS + a.item < b.supplier * ITEMS + b.item end)
   if in_percent(1) then
      lines[#lines].item = ITEMS + 1
   end
   return lines, all_local
end

-- Returns the stock's text for the district, which goes into the order line.
local function take_from_stock(line, quantity, warehouse, district)
   local on_hand, text = select_row(
      "SELECT s_quantity, s_dist_%02d, s_data FROM stock WHERE s_w_id = %d AND s_i_id = %d FOR UPDATE",
      district, line.supplier, line.item)
   local left = tonumber(on_hand) - quantity
   execute([[
      UPDATE stock SET s_quantity = %d, s_ytd = s_ytd + %d, s_order_cnt = s_order_cnt + 1,
      s_remote_cnt = s_remote_cnt + %d WHERE s_w_id = %d AND s_i_id = %d]],
      left >= 10 and left or left + 91, quantity, line.supplier == warehouse and 0 or 1, line.supplier, line.item)
   return text
end

local transactions = {}

function transactions.new_order()
   local warehouse, district = home()
   local customer = customer_by_number()
   local lines, all_local = order_lines(warehouse)
   execute([[
      SELECT w_tax, c_discount, c_last, c_credit FROM warehouse JOIN customer ON c_w_id = w_id
      WHERE w_id = %d AND c_d_id = %d AND c_id = %d]], warehouse, district, customer)
   local order = tonumber((select_row(
      "SELECT d_next_o_id, d_tax FROM district WHERE d_w_id = %d AND d_id = %d FOR UPDATE", warehouse, district)))
   execute("UPDATE district SET d_next_o_id = %d WHERE d_w_id = %d AND d_id = %d", order + 1, warehouse, district)
   execute("INSERT INTO orders VALUES (%d, %d, %d, %d, NOW(), NULL, %d, %d)",
      warehouse, district, order, customer, #lines, all_local)
   execute("INSERT INTO new_order VALUES (%d, %d, %d)", warehouse, district, order)
   local rows = {}
   for number, line in ipairs(lines) do
      local price = select_row("SELECT i_price, i_name, i_data FROM item WHERE i_id = %d", line.item)
      if not price then
         break
      end
      local quantity = uniform(1, 10)
      rows[number] = string.format("(%d, %d, %d, %d, %d, %d, NULL, %d, %.2f, '%s')",
         warehouse, district, order, number, line.item, line.supplier, quantity, quantity * tonumber(price),
         take_from_stock(line, quantity, warehouse, district))
   end
   execute("INSERT INTO order_line VALUES %s", table.concat(rows, ", "))
   execute(#rows == #lines and "COMMIT" or "ROLLBACK")
end

function transactions.payment()
   local warehouse, district = home()
   local amount = uniform(100, 500000) / 100
   local own_warehouse, own_district = warehouse, district
   if in_percent(15) then
      own_warehouse, own_district = remote(warehouse), uniform(1, DISTRICTS)
   end
   execute("UPDATE warehouse SET w_ytd = w_ytd + %.2f WHERE w_id = %d", amount, warehouse)
   local warehouse_name = select_row(
      "SELECT w_name, w_street_1, w_street_2, w_city, w_state, w_zip FROM warehouse WHERE w_id = %d", warehouse)
   execute("UPDATE district SET d_ytd = d_ytd + %.2f WHERE d_w_id = %d AND d_id = %d", amount, warehouse, district)
   local district_name = select_row(
      "SELECT d_name, d_street_1, d_street_2, d_city, d_state, d_zip FROM district WHERE d_w_id = %d AND d_id = %d",
      warehouse, district)
   local customer = customer_by_name_or_number(own_warehouse, own_district)
   local this_customer = string.format("c_w_id = %d AND c_d_id = %d AND c_id = %d", own_warehouse, own_district, customer)
   local credit = select_row([[
      SELECT c_credit, c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip, c_phone, c_since,
      c_credit_lim, c_discount, c_balance FROM customer WHERE %s FOR UPDATE]], this_customer)
   local remark = ""
   if credit == "BC" then
      local earlier = select_row("SELECT c_data FROM customer WHERE %s FOR UPDATE", this_customer)
      local text = string.format(
         "%d %d %d %d %d %.2f %s", customer, own_district, own_warehouse, district, warehouse, amount, earlier)
      remark = string.format(", c_data = '%s'", text:sub(1, 500))
   end
   execute([[
      UPDATE customer SET c_balance = c_balance - %.2f, c_ytd_payment = c_ytd_payment + %.2f,
      c_payment_cnt = c_payment_cnt + 1%s WHERE %s]], amount, amount, remark, this_customer)
   execute("INSERT INTO history VALUES (NULL, %d, %d, %d, %d, %d, NOW(), %.2f, '%s    %s')",
      own_warehouse, own_district, customer, warehouse, district, amount, warehouse_name, district_name)
   commit()
end

function transactions.order_status()
   local warehouse, district = home()
   local customer = customer_by_name_or_number(warehouse, district)
   execute("SELECT c_balance, c_first, c_middle, c_last FROM customer WHERE c_w_id = %d AND c_d_id = %d AND c_id = %d",
      warehouse, district, customer)
   -- Left to itself, a server may walk back through all the district's orders to save the sort.
   local order = select_row([[
      SELECT o_id, o_entry_d, o_carrier_id FROM orders FORCE INDEX (by_customer)
      WHERE o_w_id = %d AND o_d_id = %d AND o_c_id = %d ORDER BY o_id DESC LIMIT 1]], warehouse, district, customer)
   execute([[
      SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d FROM order_line
      WHERE ol_w_id = %d AND ol_d_id = %d AND ol_o_id = %s]], warehouse, district, order)
   commit()
end

-- Each row is updated before it is read, since the order may be newer than this transaction's snapshot.
local function deliver(warehouse, district, order, carrier)
   execute("DELETE FROM new_order WHERE no_w_id = %d AND no_d_id = %d AND no_o_id = %s", warehouse, district, order)
   local this_order = string.format("o_w_id = %d AND o_d_id = %d AND o_id = %s", warehouse, district, order)
   execute("UPDATE orders SET o_carrier_id = %d WHERE %s", carrier, this_order)
   local customer = select_row("SELECT o_c_id FROM orders WHERE %s", this_order)
   local its_lines = string.format("ol_w_id = %d AND ol_d_id = %d AND ol_o_id = %s", warehouse, district, order)
   execute("UPDATE order_line SET ol_delivery_d = NOW() WHERE %s", its_lines)
   local total = select_row("SELECT SUM(ol_amount) FROM order_line WHERE %s", its_lines)
   execute([[
      UPDATE customer SET c_balance = c_balance + %s, c_delivery_cnt = c_delivery_cnt + 1
      WHERE c_w_id = %d AND c_d_id = %d AND c_id = %s]], total, warehouse, district, customer)
end

function transactions.delivery()
   local warehouse, carrier = home(), uniform(1, 10)
   for district = 1, DISTRICTS do
      local oldest = select_row(
         "SELECT no_o_id FROM new_order WHERE no_w_id = %d AND no_d_id = %d ORDER BY no_o_id LIMIT 1 FOR UPDATE",
         warehouse, district)
      if oldest then
         deliver(warehouse, district, oldest, carrier)
      end
   end
   commit()
end

function transactions.stock_level()
   local warehouse, district = home()
   local next_order = tonumber((select_row(
      "SELECT d_next_o_id FROM district WHERE d_w_id = %d AND d_id = %d", warehouse, district)))
   execute([[
      SELECT COUNT(DISTINCT s_i_id) FROM order_line JOIN stock ON s_w_id = %d AND s_i_id = ol_i_id
      WHERE ol_w_id = %d AND ol_d_id = %d AND ol_o_id BETWEEN %d AND %d AND s_quantity < %d]],
      warehouse, warehouse, district, next_order - 20, next_order - 1, uniform(10, 20))
   commit()
end

mix.define(TYPES, transactions)
