import groovy.json.*
import groovy.transform.*
import groovy.xml.*

@Canonical @Sortable(includes = 'price')
class Book { String title; String shelf; BigDecimal price }

trait Discounting { BigDecimal discounted(BigDecimal price) { price * 0.9 } }

@CompileStatic
class Till implements Discounting {
    @Memoized BigInteger ways(int steps) { steps < 2 ? 1G : ways(steps - 1) + ways(steps - 2) }
}

def books = new JsonSlurper().parseText('''[
    {"title": "Tides", "shelf": "sea", "price": 12.5}, {"title": "Moss", "shelf": "land", "price": 7},
    {"title": "Reefs", "shelf": "sea", "price": 9.25}]''').collect { new Book(it) }
println books.sort()
println JsonOutput.toJson(books.groupBy { it.shelf }.collectEntries { shelf, held -> [shelf, new Till().discounted(held*.price.sum())] })
println new Till().ways(80)

def page = new StringWriter()
new MarkupBuilder(page).catalog { books.each { b -> book(shelf: b.shelf, b.title) } }
println new XmlSlurper().parseText(page.toString()).book.findAll { it.@shelf == 'sea' }*.text()

String.metaClass.shout = { -> delegate.toUpperCase() + '!' }
println new groovy.text.SimpleTemplateEngine().createTemplate('${title.shout()} costs $price').make(title: 'moss', price: 7)
try { assert books.size() == 4 } catch (AssertionError e) { println e.message }
