-- Order processing: customers browse, order and pay, while warehouses ship and restock.
--
-- Stock and cash are read under a lock, changed here and written back, as applications do. A server that loses an
-- update, or applies half of a transaction, therefore breaks one of the invariants in orders.py.
-- Locks are taken in one order (order, customer, stock by product, till), so that deadlocks are rare.

local mix = require("mix")

local TYPES = { "browse", "order_history", "sales_report", "place_order", "pay", "ship", "cancel", "restock" }
local MAX_LINES, MAX_QUANTITY, DELIVERY = 7, 5, 60

sysbench.cmdline.options = {
   customers = { "Number of customers", 0 },
   products = { "Number of products", 0 },
   categories = { "Number of categories", 0 },
   warehouses = { "Number of warehouses", 0 },
   tills = { "Number of tills in each warehouse", 0 },
}

local uniform = sysbench.rand.uniform
local execute, select_row, select_rows, commit = mix.execute, mix.select_row, mix.select_rows, mix.commit

-- Orders that this thread has placed and paid. Taking work from them means that no write ever matches nothing.
local unpaid, unshipped = {}, {}

-- Best sellers are the hot rows: a tenth of the products take 46% of the sales.
local function popular_product()
   return 1 + math.floor(sysbench.opt.products * sysbench.rand.uniform_double() ^ 3)
end

local function some_customer()
   return sysbench.rand.default(1, sysbench.opt.customers)
end

local function lock_stock(product, warehouse)
   local on_hand, reserved = select_row(
      "SELECT on_hand, reserved FROM stock WHERE product_id = %d AND warehouse_id = %d FOR UPDATE", product, warehouse)
   return tonumber(on_hand), tonumber(reserved)
end

local function write_stock(product, warehouse, on_hand, reserved)
   execute("UPDATE stock SET on_hand = %d, reserved = %d WHERE product_id = %d AND warehouse_id = %d",
      on_hand, reserved, product, warehouse)
end

local function deliver(product, warehouse)
   execute("INSERT INTO deliveries (product_id, warehouse_id, quantity, arrived_at) VALUES (%d, %d, %d, NOW())",
      product, warehouse, DELIVERY)
   return DELIVERY
end

-- Moves an order to its next status, and returns its customer, warehouse and total.
local function advance(order, from, to)
   local status, customer, warehouse, total = select_row(
      "SELECT status, customer_id, warehouse_id, total FROM orders WHERE id = %d FOR UPDATE", order)
   if status ~= from then
      error(string.format("broken invariant: order %d was committed as %s, but is %s", order, from, status or "gone"))
   end
   execute("UPDATE orders SET status = '%s' WHERE id = %d", to, order)
   return tonumber(customer), tonumber(warehouse), tonumber(total)
end

local function release_stock(order, warehouse, leaves)
   local lines = select_rows("SELECT product_id, quantity FROM order_lines WHERE order_id = %d ORDER BY line", order)
   for _, line in ipairs(lines) do
      local product, quantity = tonumber(line[1]), tonumber(line[2])
      local on_hand, reserved = lock_stock(product, warehouse)
      write_stock(product, warehouse, leaves and on_hand - quantity or on_hand, reserved - quantity)
   end
end

local transactions = {}

function transactions.browse()
   local product = popular_product()
   local category = select_row([[
      SELECT c.id, c.name, p.name, p.price, p.description
      FROM products p JOIN categories c ON c.id = p.category_id WHERE p.id = %d]], product)
   execute([[
      SELECT p.id, p.name, p.price, s.on_hand - s.reserved
      FROM products p JOIN stock s ON s.product_id = p.id AND s.warehouse_id = %d
      WHERE p.category_id = %d AND p.price >= %d ORDER BY p.price LIMIT 10]],
      uniform(1, sysbench.opt.warehouses), tonumber(category), uniform(0, 10000))
   commit()
end

function transactions.order_history()
   local customer = select_row(
      "SELECT id, name, address, owes FROM customers WHERE email = 'customer%d@example.com'", some_customer())
   execute([[
      SELECT o.id, o.status, o.placed_at, o.note, y.paid_at, p.name, l.quantity, l.price
      FROM (SELECT id, status, placed_at, note FROM orders WHERE customer_id = %d ORDER BY id DESC LIMIT 5) o
      JOIN order_lines l ON l.order_id = o.id
      JOIN products p ON p.id = l.product_id
      LEFT JOIN payments y ON y.order_id = o.id
      ORDER BY o.id DESC, l.line]], tonumber(customer))
   commit()
end

function transactions.sales_report()
   execute([[
      SELECT c.name, COUNT(DISTINCT o.id), SUM(l.quantity * l.price) AS revenue
      FROM (SELECT id FROM orders WHERE warehouse_id = %d AND status = 'shipped' ORDER BY id DESC LIMIT 100) o
      JOIN order_lines l ON l.order_id = o.id
      JOIN products p ON p.id = l.product_id
      JOIN categories c ON c.id = p.category_id
      GROUP BY c.id, c.name ORDER BY revenue DESC LIMIT 10]], uniform(1, sysbench.opt.warehouses))
   commit()
end

function transactions.place_order()
   local customer, warehouse, basket = some_customer(), uniform(1, sysbench.opt.warehouses), {}
   for i = 1, uniform(1, MAX_LINES) do
      basket[i] = popular_product()
   end
   local owes = select_row("SELECT owes FROM customers WHERE id = %d FOR UPDATE", customer)
   local prices = select_rows("SELECT id, price FROM products WHERE id IN (%s) ORDER BY id", table.concat(basket, ", "))
   local total, lines = 0, {}
   for line, row in ipairs(prices) do
      local product, price, quantity = tonumber(row[1]), tonumber(row[2]), uniform(1, MAX_QUANTITY)
      local on_hand, reserved = lock_stock(product, warehouse)
      if on_hand - reserved < quantity then
         on_hand = on_hand + deliver(product, warehouse)
      end
      write_stock(product, warehouse, on_hand, reserved + quantity)
      total = total + quantity * price
      lines[line] = string.format("(LAST_INSERT_ID(), %d, %d, %d, %d)", line, product, quantity, price)
   end
   local note = uniform(1, 5) == 1 and "'" .. sysbench.rand.string(string.rep("@@@@ ", uniform(2, 50))) .. "'" or "NULL"
   execute([[
      INSERT INTO orders (customer_id, warehouse_id, status, total, placed_at, note)
      VALUES (%d, %d, 'placed', %d, NOW(), %s)]], customer, warehouse, total, note)
   local order = tonumber((select_row("SELECT LAST_INSERT_ID()")))
   execute("INSERT INTO order_lines (order_id, line, product_id, quantity, price) VALUES %s", table.concat(lines, ", "))
   execute("UPDATE customers SET owes = %d WHERE id = %d", tonumber(owes) + total, customer)
   commit()
   table.insert(unpaid, order)
end

function transactions.pay()
   local order = unpaid[#unpaid]
   local customer, warehouse, total = advance(order, "placed", "paid")
   local till = (warehouse - 1) * sysbench.opt.tills + uniform(1, sysbench.opt.tills)
   execute("UPDATE customers SET owes = owes - %d WHERE id = %d", total, customer)
   local cash = select_row("SELECT cash FROM tills WHERE id = %d FOR UPDATE", till)
   execute("UPDATE tills SET cash = %d WHERE id = %d", tonumber(cash) + total, till)
   execute("INSERT INTO payments (order_id, till_id, amount, paid_at) VALUES (%d, %d, %d, NOW())", order, till, total)
   commit()
   table.insert(unshipped, table.remove(unpaid))
end

function transactions.ship()
   local order = unshipped[#unshipped]
   local _, warehouse = advance(order, "paid", "shipped")
   release_stock(order, warehouse, true)
   commit()
   table.remove(unshipped)
end

function transactions.cancel()
   local order = unpaid[#unpaid]
   local customer, warehouse, total = advance(order, "placed", "cancelled")
   execute("UPDATE customers SET owes = owes - %d WHERE id = %d", total, customer)
   release_stock(order, warehouse, false)
   commit()
   table.remove(unpaid)
end

function transactions.restock()
   local product, warehouse = popular_product(), uniform(1, sysbench.opt.warehouses)
   local on_hand, reserved = lock_stock(product, warehouse)
   write_stock(product, warehouse, on_hand + deliver(product, warehouse), reserved)
   commit()
end

-- A type with no order to work on gives way to the step that comes before it.
mix.define(TYPES, transactions, function(name)
   if name == "ship" and #unshipped == 0 then
      name = "pay"
   end
   if (name == "pay" or name == "cancel") and #unpaid == 0 then
      name = "place_order"
   end
   return name
end)
